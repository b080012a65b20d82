// From a task to coefficients in its columns' own units.
#pragma once

#include <cauce/tabular/linear.hpp>

#include "solver.hpp"

namespace cauce {

/// The objective is the weighted mean loss, plus `l1 * |w| + l2 * w^2 / 2`.
struct LinearProblem {
  std::string_view step_name;
  Array<double> weights;
  bool fit_intercept;
  Stopping stopping;
  double l1 = 0;
  double l2 = 0;
};

LinearWeights fit_log_loss(const Task& task, const LinearProblem& problem);
LinearWeights fit_squared_loss(const Task& task, const LinearProblem& problem);

}  // namespace cauce
