/// Every step that a program linked to cauce::nn can fit.
///
///     const Step step = Step::from_json(text, nn_steps());
#pragma once

#include <cauce/core/registry.hpp>

namespace cauce {

/// `builtin_steps()`, and the networks that need this module to be trained.
const Registry& nn_steps();

}  // namespace cauce
