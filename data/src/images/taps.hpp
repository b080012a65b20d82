// The weights of a bilinear resize with antialiasing, along one axis.
#pragma once

#include <cauce/data/raster.hpp>

namespace cauce::detail {

/// The source pixels from `begin` to `end`.
struct Reach {
  int begin = 0;
  int end = 0;
};

/// The source pixels that the axis reads. It must keep at least one pixel.
Reach reach_of(const Axis& axis);

/// Kept pixel i is the sum over k of `weights[k * stride + i]` times source pixel `reach.begin + starts[i] +
/// k`.
struct Taps {
  /// Repeats the last pixel, with no weight, up to a multiple of `lanes`.
  Taps(const Axis& axis, int lanes);

  Reach reach;
  int stride;
  int most = 0;  ///< The largest of the counts.
  std::vector<std::int32_t> starts;
  std::vector<int> counts;  ///< How many source pixels each reads.
  std::vector<float> weights;
};

}  // namespace cauce::detail
