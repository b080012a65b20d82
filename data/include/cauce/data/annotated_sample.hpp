/// An image or a series with all that is known about it. Coordinates are continuous: pixel i covers [i, i+1).
///
///     AnnotatedSample sample{.raster = read_image("pets.jpg")};
///     sample.objects.push_back({.box = {40, 60, 80, 90}, .label = dog});
#pragma once

#include <cauce/data/raster.hpp>

#include <optional>

namespace cauce {

class Fingerprint;

/// From the top left corner (x1, y1) to the bottom right one (x2, y2).
struct Box {
  double x1 = 0;
  double y1 = 0;
  double x2 = 0;
  double y2 = 0;

  bool operator==(const Box&) const = default;
};

/// A point. One that leaves the image keeps its place in the list and stops being visible.
struct Keypoint {
  double x = 0;
  double y = 0;
  bool visible = true;

  bool operator==(const Keypoint&) const = default;
};

/// A label for each pixel of the raster, row after row, or for each step of a series. Empty for none.
using PixelMask = Array<std::int32_t>;

/// One thing in an image. When its box leaves the image, all of it goes.
struct Object {
  Box box;
  std::int64_t label = 0;
  PixelMask mask = {};
  std::vector<Keypoint> keypoints = {};
};

/// What augmentation works on. One draw moves all its parts together.
struct AnnotatedSample {
  Raster raster;
  std::optional<std::int64_t> label = {};  ///< The code of its class.
  std::vector<Object> objects = {};
  PixelMask mask = {};
  std::vector<Keypoint> keypoints = {};

  /// Throws DataError if a box or a visible keypoint is outside the raster, or a mask has another size.
  void validate() const;
  /// Adds all of it to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const;
};

}  // namespace cauce
