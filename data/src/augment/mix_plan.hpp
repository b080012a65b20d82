// How the samples of one batch are mixed.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/data/raster.hpp>

#include <optional>

namespace cauce {

/// A draw from Beta(alpha, alpha).
double draw_beta(double alpha, Random& random);

/// A blend of two samples or, once `cut`, a paste from one into the other.
struct MixPlan {
  double own_share;
  RasterShape shape = {};
  std::optional<Rect> pasted = {};

  /// Places a rectangle of the other's share anywhere, and takes the share from what falls inside the image.
  void cut(const RasterShape& image, Random& random);
  void mix(const float* own, const float* other, std::span<float> out) const;
};

}  // namespace cauce
