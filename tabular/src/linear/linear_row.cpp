#include "linear_row.hpp"

#include "kernels/products.hpp"

namespace cauce {
namespace {

/// Calls `visit(input, coefficients)` with where each input's coefficients for one score start.
template <class Visit>
void each_input(const CellRefs& inputs, const LinearWeights& weights, std::size_t score, Visit visit) {
  const double* next =
      weights.coefficients.data() + score * (weights.coefficients.size() / weights.intercepts.size());
  for (const CellRef& cell : inputs) {
    visit(cell, next);
    next += cell.number != nullptr ? 1 : cell.field->levels.size();
  }
}

}  // namespace

std::span<double> plan_scores(RowPlan& plan, const LinearWeights& weights) {
  struct OneHot {
    const Code* code;
    const double* coefficients;
    double* score;
  };
  const std::span<double> scores = plan.room(weights.intercepts.size());
  std::vector<const double*> numbers;
  std::vector<double> directions;
  std::vector<OneHot> one_hot;
  std::vector<double*> out;
  for (double& score : scores) {
    each_input(plan.inputs(), weights, out.size(), [&](const CellRef& cell, const double* coefficients) {
      if (cell.number == nullptr) return one_hot.push_back({cell.code, coefficients, &score});
      if (out.empty()) numbers.push_back(cell.number);
      directions.push_back(*coefficients);
    });
    out.push_back(&score);
  }
  plan.add([=, intercepts = weights.intercepts.data()] {
    project_columns(numbers, 1, directions.data(), intercepts, out);
    for (const auto& [code, coefficients, score] : one_hot)
      *score += *code == missing_code ? 0 : coefficients[*code];
  });
  return scores;
}

Explainer linear_explainer(const RowPlan& plan, const LinearWeights& weights) {
  const auto split = [inputs = plan.inputs(), &weights](std::size_t score, std::span<double> contributions) {
    double* next = contributions.data();
    each_input(inputs, weights, score, [&](const CellRef& cell, const double* coefficients) {
      *next++ = cell.number != nullptr       ? *cell.number * *coefficients
                : *cell.code == missing_code ? 0
                                             : coefficients[*cell.code];
    });
    return weights.intercepts[score];
  };
  return {split, plan.model().kind() == Kind::classifier ? weights.intercepts.size() : 0};
}

}  // namespace cauce
