// Passes over float values. A colour image is three planes, one after another.
#pragma once

#include <cauce/data/raster.hpp>

#include <array>

namespace cauce::detail {

/// The extremes and the sum of some values. If one is NaN or infinite, only `finite` means anything.
struct ValueSummary {
  float lowest;
  float highest;
  double sum;
  bool finite;
};

ValueSummary summarize(std::span<const float> values);

/// Rescales, and then clamps from 0 to 1.
void rescale_clamped(std::span<float> values, Rescale rescale);

/// The weights of each plane in a colour's grey.
using GreyWeights = std::array<float, 3>;

/// Multiplies each colour's distance from its grey, and clamps from 0 to 1.
void scale_saturation(std::span<float> planes, const GreyWeights& weights, float factor);

/// Turns each colour by a share of the colour wheel, from the first plane's toward the second's.
void shift_hue(std::span<float> planes, float shift);

/// Adds normal noise that depends on the key and the value's position alone.
void add_noise(std::span<float> values, float sigma, std::uint64_t key);

/// `out` becomes `share * first + (1 - share) * second`.
void blend(const float* first, const float* second, float share, std::span<float> out);

/// Maps (x, y) to (xx * x + xy * y + x0, yx * x + yy * y + y0).
struct PlaneMap {
  double xx = 1, xy = 0, x0 = 0;
  double yx = 0, yy = 1, y0 = 0;

  double x(double at_x, double at_y) const { return xx * at_x + xy * at_y + x0; }
  double y(double at_x, double at_y) const { return yx * at_x + yy * at_y + y0; }
  PlaneMap inverse() const {
    const double det = xx * yy - xy * yx;
    return {yy / det, -xy / det, (xy * y0 - yy * x0) / det, -yx / det, xx / det, (yx * x0 - xx * y0) / det};
  }
};

/// The border that `warp` needs around its source, on each side.
inline constexpr int warp_border = 2;

/// Each pixel of `out` takes the bilinear value where `to_source` puts its centre, in the same image with a
/// border.
void warp(const float* bordered, RasterShape shape, const PlaneMap& to_source, float* out);

}  // namespace cauce::detail
