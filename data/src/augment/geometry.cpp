#include <cauce/data/geometry.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "augment/checks.hpp"
#include "images/pixel_kernels.hpp"

namespace cauce {
namespace {

using detail::PlaneMap;

// Moves annotations from a raster of one size to a raster of another.
struct Motion {
  PlaneMap map;
  RasterShape from;
  RasterShape to;

  void move(std::vector<Keypoint>& keypoints) const {
    constexpr double slack = 1e-6;  // A point on the edge must survive the rounding of a resize.
    for (Keypoint& point : keypoints) {
      const double x = map.x(point.x, point.y);
      const double y = map.y(point.x, point.y);
      const Keypoint inside{std::clamp<double>(x, 0, to.width), std::clamp<double>(y, 0, to.height)};
      const bool stays = point.visible && std::abs(inside.x - x) < slack && std::abs(inside.y - y) < slack;
      point = stays ? inside : Keypoint{x, y, false};
    }
  }

  void move(Box& box) const {
    const auto [x1, y1, x2, y2] = box;
    const auto [left, right] = std::minmax({map.x(x1, y1), map.x(x2, y1), map.x(x1, y2), map.x(x2, y2)});
    const auto [top, bottom] = std::minmax({map.y(x1, y1), map.y(x2, y1), map.y(x1, y2), map.y(x2, y2)});
    box = {std::max(left, 0.0), std::max(top, 0.0), std::min<double>(right, to.width),
           std::min<double>(bottom, to.height)};
  }

  void move(PixelMask& mask, std::int32_t fill) const {
    if (mask.empty()) return;
    constexpr double nudge = 1e-9;  // A centre on the line between two pixels takes the second.
    const PlaneMap back = map.inverse();
    Buffer<std::int32_t> moved{to.area()};
    std::int32_t* out = moved.data();
    for (int row = 0; row < to.height; ++row) {
      for (int column = 0; column < to.width; ++column) {
        const double x = back.x(column + 0.5, row + 0.5) + nudge;
        const double y = back.y(column + 0.5, row + 0.5) + nudge;
        const bool inside = x >= 0 && x < from.width && y >= 0 && y < from.height;
        *out++ = inside ? mask[static_cast<int>(y) * from.width + static_cast<int>(x)] : fill;
      }
    }
    mask = std::move(moved);
  }
};

// Makes one change: `edit` changes the raster, and `map` says where that takes each point.
template <class Edit>
void change(AnnotatedSample& sample, Change kind, const LabelRules& rules, const PlaneMap& map, Edit edit) {
  const bool has_places = !sample.objects.empty() || !sample.mask.empty() || !sample.keypoints.empty();
  if (has_places) sample.validate();
  rules.relabel(sample, kind);
  const RasterShape before = sample.raster.shape();
  edit(sample.raster);
  if (!has_places) return;

  const Motion motion{map, before, sample.raster.shape()};
  for (Object& object : sample.objects) motion.move(object.box);
  std::erase_if(sample.objects,
                [](const Object& each) { return !(each.box.x1 < each.box.x2 && each.box.y1 < each.box.y2); });
  for (Object& object : sample.objects) {
    motion.move(object.mask, 0);
    motion.move(object.keypoints);
  }
  motion.move(sample.mask, rules.mask_fill());
  motion.move(sample.keypoints);
}

void mirror(AnnotatedSample& sample, Change kind, const LabelRules& rules) {
  const double width = sample.raster.shape().width;
  change(sample, kind, rules, {.xx = -1, .x0 = width}, [](Raster& raster) { raster.flip_horizontally(); });
}

void reframe(AnnotatedSample& sample, Change kind, const Rect& rect, const LabelRules& rules, double fill) {
  require_option("fill", fill);
  change(sample, kind, rules, {.x0 = -1.0 * rect.left, .y0 = -1.0 * rect.top},
         [&](Raster& raster) { raster.crop(rect, static_cast<float>(fill)); });
}

// Shears along x and then along y, rotates, scales and shifts, all about the centre.
PlaneMap map_of(const AffineChange& change, const RasterShape& shape) {
  constexpr double radians = std::numbers::pi / 180;
  const double turn = change.degrees * radians;
  const double lean_x = std::tan(change.shear_x * radians);
  const double lean_y = std::tan(change.shear_y * radians);
  const double cos = change.scale * std::cos(turn);
  const double sin = change.scale * std::sin(turn);
  PlaneMap map{.xx = cos + sin * lean_y, .yx = sin - cos * lean_y};
  map.xy = -map.xx * lean_x - sin;
  map.yy = -map.yx * lean_x + cos;
  const double centre_x = shape.width / 2.0;
  const double centre_y = shape.height / 2.0;
  map.x0 = centre_x + change.translate_x - map.x(centre_x, centre_y);
  map.y0 = centre_y + change.translate_y - map.y(centre_x, centre_y);
  return map;
}

}  // namespace

void flip_horizontally(AnnotatedSample& sample, const LabelRules& rules) {
  require_image(sample, "a flip");
  mirror(sample, Change::horizontal_flip, rules);
}

void reverse(AnnotatedSample& sample, const LabelRules& rules) {
  require_series(sample, "a reversal");
  mirror(sample, Change::reversal, rules);
}

void flip_vertically(AnnotatedSample& sample, const LabelRules& rules) {
  require_image(sample, "a flip");
  const double height = sample.raster.shape().height;
  change(sample, Change::vertical_flip, rules, {.yy = -1, .y0 = height},
         [](Raster& raster) { raster.flip_vertically(); });
}

void quarter_turn(AnnotatedSample& sample, const LabelRules& rules) {
  require_image(sample, "a quarter turn");
  const double width = sample.raster.shape().width;
  change(sample, Change::quarter_turn, rules, {0, 1, 0, -1, 0, width}, [](Raster& raster) {
    raster.transpose();
    raster.flip_vertically();
  });
}

void crop(AnnotatedSample& sample, const Rect& rect, const LabelRules& rules, double fill) {
  reframe(sample, Change::crop, rect, rules, fill);
}

void pad(AnnotatedSample& sample, int columns, int rows, const LabelRules& rules, double fill) {
  require_option("padding", columns, 0, longest_side);
  require_option("padding", rows, 0, longest_side);
  if (sample.raster.is_series()) rows = 0;
  const RasterShape shape = sample.raster.shape();
  reframe(sample, Change::pad, {-columns, -rows, shape.width + 2 * columns, shape.height + 2 * rows}, rules,
          fill);
}

void resize(AnnotatedSample& sample, int height, int width, const LabelRules& rules) {
  const RasterShape shape = sample.raster.shape();
  change(sample, Change::resize, rules, {.xx = 1.0 * width / shape.width, .yy = 1.0 * height / shape.height},
         [&](Raster& raster) { raster.resize(height, width); });
}

void affine(AnnotatedSample& sample, const AffineChange& parameters, const LabelRules& rules, double fill) {
  require_image(sample, "an affine change");
  require_option("degrees", parameters.degrees);
  require_option("scale", parameters.scale, 1e-6, 1e6);
  require_option("fill", fill);
  for (const double shift : {parameters.translate_x, parameters.translate_y})
    require_option("translate", shift);
  for (const double shear : {parameters.shear_x, parameters.shear_y}) require_option("shear", shear, -89, 89);

  const RasterShape shape = sample.raster.shape();
  const PlaneMap map = map_of(parameters, shape);
  change(sample, Change::affine, rules, map, [&](Raster& raster) {
    constexpr int border = detail::warp_border;
    raster.crop({-border, -border, shape.width + 2 * border, shape.height + 2 * border},
                static_cast<float>(fill));
    Buffer<float> warped{shape.size()};
    detail::warp(raster.values().data(), shape, map.inverse(), warped.data());
    raster = {Array{std::move(warped)}, shape, Layout::channels_first, raster.channel_order()};
  });
}

}  // namespace cauce
