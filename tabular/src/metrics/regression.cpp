#include <cauce/core/error.hpp>
#include <cauce/tabular/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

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

template <class F>
double largest_size(const WeightedRows& rows, const F& value) {
  double largest = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows.weight(row) > 0) largest = std::max(largest, std::abs(value(row)));
  }
  return largest;
}

/// Scales by the largest value first, so that no square overflows or vanishes.
template <class F>
double root_mean_square(const WeightedRows& rows, const F& value) {
  const double largest = largest_size(rows, value);
  if (largest == 0) return 0;
  return largest * std::sqrt(rows.mean([&](std::size_t row) { return std::pow(value(row) / largest, 2); }));
}

template <class F>
double deviation(const WeightedRows& rows, const F& value) {
  // Measured from a value that counts, a constant has a spread of exactly 0.
  std::size_t counted = 0;
  while (rows.weight(counted) == 0) ++counted;
  const double origin = value(counted);
  const double mean = rows.mean([&](std::size_t row) { return value(row) - origin; });
  return root_mean_square(rows, [&](std::size_t row) { return value(row) - origin - mean; });
}

double share_explained(const WeightedRows& rows, const Column& truth, double error) {
  const double spread = deviation(rows, [actual = truth.numbers()](std::size_t row) { return actual[row]; });
  if (spread == 0) return error == 0 ? 1 : 0;
  return 1 - std::pow(error / spread, 2);
}

}  // namespace

double rmse(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return root_mean_square(rows, errors(rows, truth, predicted));
}

double mse(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return rows.mean(
      [error = errors(rows, truth, predicted)](std::size_t row) { return error(row) * error(row); });
}

double mae(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return rows.mean(
      [error = errors(rows, truth, predicted)](std::size_t row) { return std::abs(error(row)); });
}

double median_ae(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  const auto error = errors(rows, truth, predicted);
  std::vector<std::pair<double, double>> weight_by_error;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows.weight(row) > 0) weight_by_error.emplace_back(std::abs(error(row)), rows.weight(row));
  }
  std::ranges::sort(weight_by_error);
  auto middle = weight_by_error.begin();
  double so_far = middle->second;
  while (2 * so_far < rows.total_weight()) so_far += (++middle)->second;
  return 2 * so_far == rows.total_weight() ? std::midpoint(middle[0].first, middle[1].first) : middle->first;
}

double max_error(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return largest_size(rows, errors(rows, truth, predicted));
}

double mape(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return rows.mean([error = errors(rows, truth, predicted), actual = truth.numbers()](std::size_t row) {
    if (actual[row] == 0) throw DataError{"mape divides by the true value, which is 0 at row index {}", row};
    return std::abs(error(row) / actual[row]);
  });
}

double r2(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return share_explained(rows, truth, root_mean_square(rows, errors(rows, truth, predicted)));
}

double explained_variance(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  return share_explained(rows, truth, deviation(rows, errors(rows, truth, predicted)));
}

}  // namespace cauce
