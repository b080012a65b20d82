// Rectangles in a raster.
#pragma once

#include <cauce/data/random_transforms.hpp>

namespace cauce {

/// A rectangle of this size, which must fit, anywhere in the raster.
Rect random_place(const RasterShape& shape, int height, int width, Random& random);

/// A rectangle with a uniform share of the area and a log-uniform width over height. None if ten do not fit.
std::optional<Rect> random_rect(const RasterShape& shape, Between scale, Between ratio, Random& random);

/// Calls `work(offset, count)` for each row of the rectangle in each channel of a raster's values.
template <class Work>
void for_each_run(const RasterShape& shape, const Rect& rect, Work work) {
  for (int channel = 0; channel < shape.channels; ++channel) {
    for (int row = rect.top; row < rect.top + rect.height; ++row) {
      work(channel * shape.area() + static_cast<std::size_t>(row) * shape.width + rect.left, rect.width);
    }
  }
}

}  // namespace cauce
