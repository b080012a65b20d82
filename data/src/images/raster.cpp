#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/data/raster.hpp>

#include <algorithm>

#include "images/image_file.hpp"
#include "images/render.hpp"
#include "images/taps.hpp"

namespace cauce {
namespace {

using detail::Axis;

void check_shape(const RasterShape& shape, bool is_series) {
  if (is_series && shape.height != 1) throw DataError{"a series has a height of 1; found {}", shape.height};
  if (shape.channels < 1 || shape.height < 1 || shape.width < (is_series ? 0 : 1) ||
      shape.area() > Raster::max_values || shape.size() > Raster::max_values) {
    throw DataError{"an image must have from 1 to {} values; found {} x {} x {}", Raster::max_values,
                    shape.channels, shape.height, shape.width};
  }
}

void check_values(std::size_t count, const RasterShape& shape, bool is_series = false) {
  check_shape(shape, is_series);
  if (count != shape.size()) {
    throw DataError{"{} values do not make a raster of {} x {} x {}", count, shape.channels, shape.height,
                    shape.width};
  }
}

detail::Cells cells_of(const void* data, bool bytes, const RasterShape& shape, Layout layout) {
  const std::ptrdiff_t width = shape.width;
  if (layout == Layout::channels_first) return {data, bytes, shape.height * width, width, 1};
  return {data, bytes, 1, width * shape.channels, shape.channels};
}

void crop_axis(Axis& axis, std::int64_t offset, int size) {
  const std::int64_t before = axis.before - offset;
  const std::int64_t cut_start = std::clamp<std::int64_t>(-before, 0, axis.count);
  const std::int64_t cut_end = std::clamp<std::int64_t>(before + axis.count - size, 0, axis.count);
  axis.first += static_cast<int>(axis.reversed ? cut_end : cut_start);
  axis.count -= static_cast<int>(cut_start + cut_end);
  axis.before = static_cast<int>(std::clamp<std::int64_t>(before, 0, size));
  axis.total = size;
}

void flip_axis(Axis& axis) {
  axis.reversed = !axis.reversed;
  axis.before = axis.total - axis.before - axis.count;
}

// The axis must be neither padded nor resized.
void resize_axis(Axis& axis, int size) {
  axis.begin += std::exchange(axis.first, 0);
  axis.length = axis.count;
  axis.scaled = axis.count = axis.total = size;
}

}  // namespace

Raster::Raster(const void* data, bool bytes, std::shared_ptr<const void> owner, RasterShape shape,
               Layout layout)
    : cells_{cells_of(data, bytes, shape, layout)},
      owner_{std::move(owner)},
      channels_{shape.channels},
      x_{shape.width},
      y_{shape.height} {}

Raster::Raster(const Array<std::uint8_t>& values, RasterShape shape, Layout layout, ChannelOrder order)
    : Raster{values.data(), true, values.owner(), shape, layout} {
  check_values(values.size(), shape);
  order_ = order;
}

Raster::Raster(const Array<float>& values, RasterShape shape, Layout layout, ChannelOrder order)
    : Raster{values.data(), false, values.owner(), shape, layout} {
  check_values(values.size(), shape);
  order_ = order;
}

Raster Raster::series(const Array<float>& values, int features) {
  const RasterShape shape{features, 1,
                          static_cast<int>(std::min(values.size() / std::max(features, 1), max_values))};
  check_values(values.size(), shape, true);
  Raster raster{values.data(), false, values.owner(), shape, Layout::channels_last};
  raster.is_series_ = true;
  return raster;
}

Raster read_image(const std::filesystem::path& path, const ImageOptions& options) {
  const auto file = detail::open_image(path, read_file(path), options);
  Raster raster{nullptr, true, file, file->shape(), Layout::channels_last};
  raster.file_ = file.get();
  return raster;
}

void Raster::crop(const Rect& rect, float fill) {
  check_shape({channels_, rect.height, rect.width}, is_series_);
  if (rect.left < 0 || rect.top < 0 || rect.left > x_.total - rect.width ||
      rect.top > y_.total - rect.height) {
    if (!rescale_.empty() || (is_padded() && fill != fill_)) settle();
    fill_ = fill;
  }
  crop_axis(x_, rect.left, rect.width);
  crop_axis(y_, rect.top, rect.height);
}

void Raster::flip_horizontally() { flip_axis(x_); }

void Raster::flip_vertically() { flip_axis(y_); }

void Raster::transpose() {
  if (is_series_) throw DataError{"a series cannot be turned or transposed"};
  decode();
  std::swap(x_, y_);
  std::swap(cells_.row_stride, cells_.column_stride);
}

void Raster::resize(int height, int width) {
  if (height == y_.total && width == x_.total) return;
  if (shape().size() == 0 || width == 0) throw DataError{"cannot resize from or to no pixels at all"};
  check_shape({channels_, height, width}, is_series_);
  if (is_padded() || x_.scaled != x_.length || y_.scaled != y_.length) settle();
  resize_axis(x_, width);
  resize_axis(y_, height);
}

void Raster::rescale(std::vector<Rescale> channels) {
  if (channels.size() == 1) channels.resize(channels_, Rescale{channels.front()});
  if (std::cmp_not_equal(channels.size(), channels_)) {
    throw DataError{"expected 1 or {} channels' statistics; found {}", channels_, channels.size()};
  }
  for (std::size_t i = 0; i < rescale_.size(); ++i) {
    channels[i] = {channels[i].gain * rescale_[i].gain,
                   channels[i].gain * rescale_[i].offset + channels[i].offset};
  }
  rescale_ = std::move(channels);
}

void Raster::edit(const std::function<void(std::span<float>)>& change) {
  Buffer<float> planes = values();
  change(planes);
  const Array<float> shared = std::move(planes);
  Raster edited{shared.data(), false, shared.owner(), shape(), Layout::channels_first};
  edited.is_series_ = is_series_;
  edited.order_ = order_;
  *this = std::move(edited);
}

void Raster::settle() {
  edit([](std::span<float>) {});
}

void Raster::decode() {
  if (x_.count == 0 || y_.count == 0) file_ = nullptr;
  if (file_ == nullptr) return;
  const detail::Reach across = reach_of(x_);
  const detail::Reach down = reach_of(y_);
  const auto [bytes, rect] =
      file_->decode({across.begin, down.begin, across.end - across.begin, down.end - down.begin});
  cells_ = cells_of(bytes.data(), true, {channels_, rect.height, rect.width}, Layout::channels_last);
  file_ = nullptr;
  owner_ = bytes.owner();
  x_.begin -= rect.left;
  y_.begin -= rect.top;
}

void Raster::write_planes(float* out) const {
  if (file_ == nullptr) return detail::render({cells_, channels_, x_, y_, fill_, rescale_}, out);
  Raster decoded = *this;
  decoded.decode();
  decoded.write_planes(out);
}

Buffer<float> Raster::values() const {
  Buffer<float> planes{shape().size()};
  write_planes(planes.data());
  return planes;
}

void Raster::write(float* out) const {
  if (!is_series_ || channels_ == 1) return write_planes(out);
  const Buffer<float> planes = values();
  const std::size_t steps = x_.total;
  for (std::size_t step = 0; step < steps; ++step) {
    for (int feature = 0; feature < channels_; ++feature) *out++ = planes[feature * steps + step];
  }
}

}  // namespace cauce
