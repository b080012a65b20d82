// The one pass that crops, resizes, flips, pads, casts and rescales.
#pragma once

#include <cauce/data/raster.hpp>

namespace cauce::detail {

/// All that a raster has noted.
struct Rendering {
  Cells cells;
  int channels;
  Axis x;
  Axis y;
  float fill;
  std::span<const Rescale> rescale;  ///< One for each channel, or none.
};

/// Writes channels x `y.total` x `x.total` values.
void render(const Rendering& job, float* out);

}  // namespace cauce::detail
