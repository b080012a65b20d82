// How the values of several trees become their mean.
#pragma once

#include <bit>
#include <span>

namespace cauce::trees {

/// What each of `count` values is multiplied by. A power of two changes no digit, and keeps the sum of huge
/// values finite.
inline double sum_scale(std::size_t count) { return 1.0 / static_cast<double>(std::bit_ceil(count)); }

/// Turns such sums into means.
inline void divide_by_count(std::span<double> sums, std::size_t count) {
  if (std::has_single_bit(count)) return;
  for (double& sum : sums) sum /= static_cast<double>(count) * sum_scale(count);
}

}  // namespace cauce::trees
