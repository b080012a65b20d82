#include <cauce/core/error.hpp>
#include <cauce/data/annotated_sample.hpp>
#include <cauce/data/dataset_info.hpp>

namespace cauce {
namespace {

void check_mask(const PixelMask& mask, const RasterShape& shape) {
  if (!mask.empty() && mask.size() != shape.area()) {
    throw DataError{"a mask has {} labels; expected one for each of {} x {} pixels", mask.size(), shape.width,
                    shape.height};
  }
}

void check_keypoints(const std::vector<Keypoint>& keypoints, const RasterShape& shape) {
  for (const auto& [x, y, visible] : keypoints) {
    if (visible && !(x >= 0 && x <= shape.width && y >= 0 && y <= shape.height)) {
      throw DataError{"the visible keypoint ({}, {}) is outside its image of {} x {}", x, y, shape.width,
                      shape.height};
    }
  }
}

void add_parts(Fingerprint& fingerprint, const PixelMask& mask, const std::vector<Keypoint>& keypoints) {
  fingerprint.add_items(mask).add(keypoints.size());
  for (const auto& [x, y, visible] : keypoints) fingerprint.add(Value::List{x, y, visible});
}

}  // namespace

void AnnotatedSample::validate() const {
  const RasterShape shape = raster.shape();
  check_mask(mask, shape);
  check_keypoints(keypoints, shape);
  for (const Object& object : objects) {
    const auto [x1, y1, x2, y2] = object.box;
    if (!(0 <= x1 && x1 < x2 && x2 <= shape.width && 0 <= y1 && y1 < y2 && y2 <= shape.height)) {
      throw DataError{
          "the box ({}, {}, {}, {}) is empty or outside its image of {} x {}; expected x1, y1, x2, y2",
          x1,
          y1,
          x2,
          y2,
          shape.width,
          shape.height};
    }
    check_mask(object.mask, shape);
    check_keypoints(object.keypoints, shape);
  }
}

void AnnotatedSample::identify(Fingerprint& fingerprint) const {
  fingerprint.add_items(raster.values()).add(raster.shape().width).add(label);
  add_parts(fingerprint, mask, keypoints);
  for (const Object& object : objects) {
    fingerprint.add(Value::List{object.box.x1, object.box.y1, object.box.x2, object.box.y2, object.label});
    add_parts(fingerprint, object.mask, object.keypoints);
  }
}

}  // namespace cauce
