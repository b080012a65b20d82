// Weighted sums of one row's features.
#pragma once

#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/linear.hpp>

namespace cauce {

/// Plans the scores of the step's inputs, with the bits that `LinearWeights::predict` gives.
std::span<double> plan_scores(RowPlan& plan, const LinearWeights& weights);

/// Each input contributes its value times its coefficient, and the baseline is the intercept.
Explainer linear_explainer(const RowPlan& plan, const LinearWeights& weights);

}  // namespace cauce
