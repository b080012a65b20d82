// Summaries of one numeric column. They skip missing cells; `weights` are above 0, or there are none.
#pragma once

#include <cauce/core/column.hpp>

namespace cauce {

/// All 0 for a column with no value.
struct Moments {
  double weight = 0;  // Of the cells that are not missing.
  double mean = 0;
  double deviation = 0;  // The root of the mean squared distance from the mean.
  double lowest = 0;
  double highest = 0;

  double magnitude() const { return std::max(-lowest, highest); }
  /// Whether the values differ by no more than rounding, as 0.3 and 0.1 + 0.2 do.
  bool is_constant() const { return highest - lowest <= 0x1p-49 * magnitude(); }
};

Moments moments_of(const Column& column, std::span<const double> weights);

/// The quantile for each share in [0, 1], interpolated as NumPy does; 0 for a column with no value. A whole
/// weight counts as that many rows. Weights below 1 are first scaled so that the least is 1.
std::vector<double> quantiles_of(const Column& column, std::span<const double> weights,
                                 const std::vector<double>& shares);

/// `count` shares from 0 to 1, evenly spaced. There are at least two.
std::vector<double> even_shares(std::size_t count);

}  // namespace cauce
