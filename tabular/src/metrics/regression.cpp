#include <cauce/tabular/metrics.hpp>

#include <algorithm>
#include <cmath>

#include "weighted_rows.hpp"

namespace cauce {
namespace {

/// The error of each row, as a function of the row.
auto errors(const WeightedRows& rows, const Column& truth, const Column& predicted) {
  rows.require_complete(predicted, "predictions");
  return [actual = truth.numbers(), guess = predicted.numbers()](std::size_t row) {
    return actual[row] - guess[row];
  };
}

/// Scales by the largest value first, so that no square overflows or vanishes.
template <class F>
double root_mean_square(const WeightedRows& rows, const F& value) {
  double largest = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) largest = std::max(largest, std::abs(value(row)));
  if (largest == 0) return 0;
  return largest * std::sqrt(rows.mean([&](std::size_t row) { return std::pow(value(row) / largest, 2); }));
}

}  // namespace

double rmse(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return root_mean_square(rows, errors(rows, truth, predicted));
}

double mae(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return rows.mean(
      [error = errors(rows, truth, predicted)](std::size_t row) { return std::abs(error(row)); });
}

double r2(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  const double error = root_mean_square(rows, errors(rows, truth, predicted));
  // Measured from a value that counts, a constant has a spread of exactly 0.
  const Array<double> actual = truth.numbers();
  const double origin = actual[weights.empty() ? 0 : std::ranges::max_element(weights) - weights.begin()];
  const double mean = rows.mean([&](std::size_t row) { return actual[row] - origin; });
  const double spread = root_mean_square(rows, [&](std::size_t row) { return actual[row] - origin - mean; });
  if (spread == 0) return error == 0 ? 1 : 0;
  return 1 - std::pow(error / spread, 2);
}

}  // namespace cauce
