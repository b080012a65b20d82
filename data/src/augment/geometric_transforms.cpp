// The transforms that move pixels.
#include <cauce/data/fixed_transforms.hpp>
#include <cauce/data/geometry.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "augment/checks.hpp"
#include "augment/rects.hpp"

namespace cauce {
namespace {

// Rounds halves to even, as torchvision does.
int centred(int size, int kept) {
  return kept <= size ? static_cast<int>(std::lrint((size - kept) / 2.0)) : -((kept - size) / 2);
}

// The largest central rectangle whose proportions are allowed.
Rect central_rect(const RasterShape& shape, Between ratio) {
  const int width = std::clamp<long>(std::lrint(shape.height * ratio.high), 1, shape.width);
  const int height = std::clamp<long>(std::lrint(shape.width / ratio.low), 1, shape.height);
  return {(shape.width - width) / 2, (shape.height - height) / 2, width, height};
}

TransformInfo chance_info(std::string_view name, double p, Change change) {
  require_option("p", p, 0, 1);
  return {fmt::format("{}(p={})", name, p), {change}, true};
}

}  // namespace

std::optional<Rect> random_rect(const RasterShape& shape, Between scale, Between ratio, Random& random) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double area = shape.area() * random.uniform(scale.low, scale.high);
    const double aspect = ratio.low * std::pow(ratio.high / ratio.low, random.uniform());
    const long width = std::lrint(std::sqrt(area * aspect));
    const long height = std::lrint(std::sqrt(area / aspect));
    if (width < 1 || width > shape.width || height < 1 || height > shape.height) continue;
    return random_place(shape, static_cast<int>(height), static_cast<int>(width), random);
  }
  return std::nullopt;
}

Rect random_place(const RasterShape& shape, int height, int width, Random& random) {
  return {static_cast<int>(random.below(shape.width - width + 1)),
          static_cast<int>(random.below(shape.height - height + 1)), width, height};
}

void Resize::operator()(AnnotatedSample& sample, Draw& draw) const {
  resize(sample, height, width, draw.rules);
}

TransformInfo Resize::info() const {
  require_size(height, width);
  return {fmt::format("Resize({}, {})", height, width), {Change::resize}, true};
}

void ResizeShorter::operator()(AnnotatedSample& sample, Draw& draw) const {
  require_image(sample, "ResizeShorter");
  const RasterShape shape = sample.raster.shape();
  const auto scaled = [&](std::int64_t side) {
    const std::int64_t shorter = std::max(std::min(shape.height, shape.width), 1);
    return static_cast<int>(std::min<std::int64_t>(side * size / shorter, std::numeric_limits<int>::max()));
  };
  resize(sample, scaled(shape.height), scaled(shape.width), draw.rules);
}

TransformInfo ResizeShorter::info() const {
  require_option("size", size, 1, longest_side);
  return {fmt::format("ResizeShorter({})", size), {Change::resize}, true};
}

void CenterCrop::operator()(AnnotatedSample& sample, Draw& draw) const {
  const RasterShape shape = sample.raster.shape();
  crop(sample, {centred(shape.width, width), centred(shape.height, height), width, height}, draw.rules);
}

TransformInfo CenterCrop::info() const {
  require_size(height, width);
  return {fmt::format("CenterCrop({}, {})", height, width), {Change::crop}, true};
}

void Pad::operator()(AnnotatedSample& sample, Draw& draw) const {
  pad(sample, columns, rows, draw.rules, fill);
}

TransformInfo Pad::info() const {
  require_option("columns", columns, 0, longest_side);
  require_option("rows", rows, 0, longest_side);
  require_option("fill", fill);
  return {fmt::format("Pad({}, {}, fill={})", columns, rows, fill), {Change::pad}, true};
}

void RandomHorizontalFlip::operator()(AnnotatedSample& sample, Draw& draw) const {
  if (draw.random.uniform() < p) flip_horizontally(sample, draw.rules);
}

TransformInfo RandomHorizontalFlip::info() const {
  return chance_info("RandomHorizontalFlip", p, Change::horizontal_flip);
}

void RandomVerticalFlip::operator()(AnnotatedSample& sample, Draw& draw) const {
  if (draw.random.uniform() < p) flip_vertically(sample, draw.rules);
}

TransformInfo RandomVerticalFlip::info() const {
  return chance_info("RandomVerticalFlip", p, Change::vertical_flip);
}

void RandomReversal::operator()(AnnotatedSample& sample, Draw& draw) const {
  if (draw.random.uniform() < p) reverse(sample, draw.rules);
}

TransformInfo RandomReversal::info() const { return chance_info("RandomReversal", p, Change::reversal); }

void RandomQuarterTurn::operator()(AnnotatedSample& sample, Draw& draw) const {
  for (int left = turns.at(draw.random.below(turns.size())); left > 0; --left)
    quarter_turn(sample, draw.rules);
}

TransformInfo RandomQuarterTurn::info() const {
  if (turns.empty()) throw OptionError{"turns must list at least one number"};
  for (const int count : turns) require_option("turns", count, 0, 3);
  return {fmt::format("RandomQuarterTurn({})", fmt::join(turns, ", ")), {Change::quarter_turn}, true};
}

void RandomCrop::operator()(AnnotatedSample& sample, Draw& draw) const {
  if (padding > 0) pad(sample, padding, padding, draw.rules, fill);
  const RasterShape shape = sample.raster.shape();
  if (height > shape.height || width > shape.width) {
    throw DataError{"cannot crop a height of {} and a width of {} from {} and {}; pad or resize first",
                    height, width, shape.height, shape.width};
  }
  crop(sample, random_place(shape, height, width, draw.random), draw.rules);
}

TransformInfo RandomCrop::info() const {
  require_size(height, width);
  require_option("padding", padding, 0, longest_side);
  require_option("fill", fill);
  return {fmt::format("RandomCrop({}, {}, padding={}, fill={})", height, width, padding, fill),
          padding > 0 ? std::vector{Change::pad, Change::crop} : std::vector{Change::crop}, true};
}

void RandomResizedCrop::operator()(AnnotatedSample& sample, Draw& draw) const {
  require_image(sample, "RandomResizedCrop");
  const RasterShape shape = sample.raster.shape();
  if (shape.size() == 0) throw DataError{"the sample has no image"};
  crop(sample, random_rect(shape, scale, ratio, draw.random).value_or(central_rect(shape, ratio)),
       draw.rules);
  resize(sample, height, width, draw.rules);
}

TransformInfo RandomResizedCrop::info() const {
  require_size(height, width);
  require_option("scale", scale, 1);
  require_option("ratio", ratio, 1e6);
  return {fmt::format("RandomResizedCrop({}, {}, scale={} to {}, ratio={} to {})", height, width, scale.low,
                      scale.high, ratio.low, ratio.high),
          {Change::crop, Change::resize},
          true};
}

void RandomAffine::operator()(AnnotatedSample& sample, Draw& draw) const {
  const RasterShape shape = sample.raster.shape();
  const auto either_way = [&](double most) { return draw.random.uniform(-most, most); };
  affine(sample,
         {either_way(degrees), either_way(translate * shape.width), either_way(translate * shape.height),
          draw.random.uniform(scale.low, scale.high), either_way(shear)},
         draw.rules, fill);
}

TransformInfo RandomAffine::info() const {
  require_option("degrees", degrees, 0, 360);
  require_option("translate", translate, 0, 1);
  require_option("scale", scale, 1e6);
  require_option("shear", shear, 0, 89);
  require_option("fill", fill);
  return {fmt::format("RandomAffine(degrees={}, translate={}, scale={} to {}, shear={}, fill={})", degrees,
                      translate, scale.low, scale.high, shear, fill),
          {Change::affine},
          true};
}

}  // namespace cauce
