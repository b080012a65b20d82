// Targets and weights as the growers read them.
#pragma once

#include <cauce/core/task.hpp>
#include <cauce/core/traits.hpp>

#include <algorithm>
#include <bit>

namespace cauce::trees {

/// The power of two at or just below `size`. Dividing by it is exact, and brings the size near 1, where its
/// square neither overflows nor vanishes.
inline double unit_for(double size) {
  constexpr std::uint64_t exponent_bits = 0x7ffULL << 52;
  return std::max(std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) & exponent_bits),
                  std::numeric_limits<double>::min());
}

struct Targets {
  /// `row_weights` may be empty. Throws DataError if there are too many rows, or the weights are too large.
  Targets(const Task& task, Kind kind, const Array<double>& row_weights);

  /// Those of some rows, in the same units.
  Targets take(const Rows& picked) const;

  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  double total_weight() const;
  /// The class's code, or the value in units.
  double scaled(std::size_t row) const { return classes > 0 ? labels[row] : values[row] / unit; }

  std::size_t rows = 0;
  std::size_t classes = 0;  ///< 0 for regression.
  Array<Code> labels;
  Array<double> values;
  double unit = 1;
  Array<double> weights;  ///< In `weight_unit`s; empty if each row counts once.
  double weight_unit = 1;
};

}  // namespace cauce::trees
