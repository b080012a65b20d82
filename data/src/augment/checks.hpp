// What transforms ask of their options and their samples.
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/data/random_transforms.hpp>

#include <fmt/format.h>

#include <limits>

namespace cauce {

/// The bound of options that must only be finite as float32.
inline constexpr double largest_float = std::numeric_limits<float>::max();
/// The longest side that an option may ask for.
inline constexpr int longest_side = 1 << 28;

/// Throws OptionError unless the option is from `low` to `high`.
inline void require_option(std::string_view name, double value, double low = -largest_float,
                           double high = largest_float) {
  if (!(value >= low && value <= high))
    throw OptionError{"{} must be from {:g} to {:g}; found {}", name, low, high, value};
}

/// The same for both ends of a range, which must be in order and above 0.
inline void require_option(std::string_view name, Between range, double high) {
  require_option(name, range.low, 1e-6, high);
  require_option(name, range.high, range.low, high);
}

/// Throws OptionError unless both sides are possible.
inline void require_size(int height, int width) {
  require_option("height", height, 1, longest_side);
  require_option("width", width, 1, longest_side);
}

/// Throws DataError if the sample is a series.
inline void require_image(const AnnotatedSample& sample, std::string_view what) {
  if (sample.raster.is_series()) throw DataError{"{} needs an image; found a series", what};
}

/// Throws DataError if the sample is an image.
inline void require_series(const AnnotatedSample& sample, std::string_view what) {
  if (!sample.raster.is_series()) throw DataError{"{} needs a series; found an image", what};
}

}  // namespace cauce
