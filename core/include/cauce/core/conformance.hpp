/// The checks that every step must pass, cauce's and yours.
///
///     const auto failures = check_conformance(MyStep{}, builtin_steps().with<MyStep>());
#pragma once

#include <cauce/core/registry.hpp>

namespace cauce {

/// Runs each Check that the step is not exempt from, on a seeded table that suits its traits. Returns one
/// message for each that fails. It changes the number of threads, so nothing else may be running.
std::vector<std::string> check_conformance(const Step& step, const Registry& registry);

/// The same on a task of your own, without weights. Use it for a pipeline, whose traits do not tell which
/// columns suit it.
std::vector<std::string> check_conformance(const Step& step, const Registry& registry, const Task& task);

/// A seeded task for a step with these traits. Its columns are `normal`, `skewed`, `narrow` (float32),
/// `count` (integers) and `slot` (one-hot), then `colour` and `when` if the step takes categories and
/// timestamps.
Task conformance_task(const Traits& traits, std::size_t rows = 300);

}  // namespace cauce
