/// An image or a series, with the changes that have been asked of it.
///
///     Raster photo = read_image("cat.jpg");
///     photo.crop({.left = 40, .top = 10, .width = 300, .height = 300});
///     photo.resize(224, 224);
///     const Buffer<float> values = photo.values();  // decodes the crop alone, and resizes it
#pragma once

#include <cauce/core/array.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>

namespace cauce {

/// The size of a raster. A series has a channel for each feature, one row, and a column for each step.
struct RasterShape {
  int channels = 1;
  int height = 1;
  int width = 1;

  /// The values in one channel.
  std::size_t area() const { return static_cast<std::size_t>(height) * width; }
  /// The values in all.
  std::size_t size() const { return channels * area(); }

  bool operator==(const RasterShape&) const = default;
};

/// Whole pixels.
struct Rect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

/// How an image's values lie in memory.
enum class Layout {
  channels_first,  ///< Channels x height x width, as in PyTorch.
  channels_last,   ///< Height x width x channels, as in most image libraries.
};

/// The order of a colour image's channels.
enum class ChannelOrder { rgb, bgr };

/// The change of a value v into `gain * v + offset`.
struct Rescale {
  float gain = 1;
  float offset = 0;
};

/// How to read an image file.
struct ImageOptions {
  int channels = 3;  ///< 3 for RGB or 1 for grey. Files are converted, and alpha is dropped.
  std::size_t max_pixels = 100'000'000;  ///< A larger image is refused before it is decoded.
};

namespace detail {

class ImageFile;

/// Values in memory. Strides count values.
struct Cells {
  const void* data = nullptr;
  bool bytes = false;
  std::ptrdiff_t channel_stride = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;
};

/// What is still to be done along one axis, in this order.
struct Axis {
  explicit Axis(int size = 0) : length{size}, scaled{size}, count{size}, total{size} {}

  int begin = 0;  ///< Take `length` source pixels from `begin` on,
  int length;
  int scaled;     ///< resize them to `scaled`,
  int first = 0;  ///< keep `count` of those from `first` on,
  int count;
  bool reversed = false;  ///< perhaps reverse them,
  int before = 0;         ///< and put them after `before` of `total` pixels, whose others are padding.
  int total;
};

}  // namespace detail

/// A grid of values that reads as float32, with bytes divided by 255. It never changes the memory it was made
/// from. Crops, padding, flips, one resize and rescaling are only noted, and then done together in one pass.
class Raster {
 public:
  /// The most values that a raster may have.
  static constexpr std::size_t max_values = std::size_t{1} << 30;

  /// No pixels.
  Raster() = default;
  /// An image over shared memory. Throws DataError if the number of values does not suit the shape.
  Raster(const Array<std::uint8_t>& values, RasterShape shape, Layout layout = Layout::channels_first,
         ChannelOrder order = ChannelOrder::rgb);
  Raster(const Array<float>& values, RasterShape shape, Layout layout = Layout::channels_first,
         ChannelOrder order = ChannelOrder::rgb);
  /// A series over shared memory, step after step.
  static Raster series(const Array<float>& values, int features);

  /// Its size, after the changes so far.
  RasterShape shape() const { return {channels_, y_.total, x_.total}; }
  /// Whether it is a series and not an image.
  bool is_series() const { return is_series_; }
  /// Whether its values are still held as bytes.
  bool holds_bytes() const { return cells_.bytes; }
  /// The order of its channels, if they are colours.
  ChannelOrder channel_order() const { return order_; }

  /// Keeps a rectangle. What lies outside the raster is `fill`, so this also pads.
  void crop(const Rect& rect, float fill = 0);
  /// Swaps left and right, or reverses a series.
  void flip_horizontally();
  /// Swaps top and bottom.
  void flip_vertically();
  /// Swaps rows and columns.
  void transpose();
  /// Resizes bilinearly, averaging over all the pixels that merge into one.
  void resize(int height, int width);
  /// Changes each channel's values, or with one item all of them.
  void rescale(std::vector<Rescale> channels);
  /// Calls `change` on a copy of the values, channels x height x width, which then replaces them.
  void edit(const std::function<void(std::span<float>)>& change);

  /// The values, channels x height x width. Throws FileError if its file proves corrupt.
  Buffer<float> values() const;
  /// Writes the `shape().size()` values as a network takes them: as above, but a series step after step.
  void write(float* out) const;

 private:
  friend Raster read_image(const std::filesystem::path& path, const ImageOptions& options);

  Raster(const void* data, bool bytes, std::shared_ptr<const void> owner, RasterShape shape, Layout layout);
  bool is_padded() const { return x_.count < x_.total || y_.count < y_.total; }
  void write_planes(float* out) const;
  void decode();
  void settle();

  detail::Cells cells_;
  const detail::ImageFile* file_ = nullptr;  // Stands in for the cells until it is decoded.
  std::shared_ptr<const void> owner_;        // Keeps either alive.
  int channels_ = 1;
  detail::Axis x_;
  detail::Axis y_;
  float fill_ = 0;
  std::vector<Rescale> rescale_;  // Done last, to the padding too.
  bool is_series_ = false;
  ChannelOrder order_ = ChannelOrder::rgb;
};

/// A JPEG or PNG file, told apart by its contents. Its header is checked now, and its pixels are decoded when
/// they are wanted. Throws FileError, naming the file, if it is corrupt or too large.
Raster read_image(const std::filesystem::path& path, const ImageOptions& options = {});

}  // namespace cauce
