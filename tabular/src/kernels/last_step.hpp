// Lets a function that asks an estimator for more than predictions take a whole pipeline.
#pragma once

#include <cauce/core/model.hpp>

namespace cauce {

/// The step that ends a model, and the checked input that reaches it.
struct LastStep {
  Model model;
  Table input;
};

/// Passes `table` through all but the last step of a pipeline. Any other model is its own last step.
LastStep reach_last_step(const Model& model, const Table& table);

}  // namespace cauce
