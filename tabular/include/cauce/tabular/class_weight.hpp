/// How much each class counts in a fit.
///
///     LogisticRegression{.class_weight = "balanced"}
///     LogisticRegression{.class_weight = "fraud:20,ok:1"}
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/core/task.hpp>

namespace cauce {

/// "none"; "balanced", which gives each class the same total weight; or `label:factor` pairs with commas
/// between them, where a class left out has the factor 1.
using ClassWeight = std::string;

/// Declares the option `class_weight`.
void declare_class_weight(Options& options, ClassWeight& member);

/// Each row's own weight times its class's factor; empty if every row counts once. Throws OptionError for an
/// unknown label or a factor that is not above 0.
Array<double> row_weights(const Task& task, const ClassWeight& class_weight);

}  // namespace cauce
