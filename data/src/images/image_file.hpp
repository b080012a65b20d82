// Image files whose header has been read.
#pragma once

#include <cauce/data/raster.hpp>

#include <string_view>

namespace cauce::detail {

/// Part of an image, as bytes with their channels last.
struct Decoded {
  Array<std::uint8_t> bytes;
  Rect rect;
};

class ImageFile {
 public:
  virtual ~ImageFile() = default;

  /// The size of the whole image.
  RasterShape shape() const { return shape_; }
  /// At least the pixels of `rect`, exactly as decoding the whole image gives them.
  virtual Decoded decode(const Rect& rect) const = 0;

 protected:
  ImageFile(std::filesystem::path path, Array<std::byte> bytes)
      : path_{std::move(path)}, bytes_{std::move(bytes)} {}

  const unsigned char* data() const { return reinterpret_cast<const unsigned char*>(bytes_.data()); }
  std::size_t size() const { return bytes_.size(); }
  /// Takes the size from the header, unless it is too large.
  void set_shape(std::size_t height, std::size_t width, const ImageOptions& options);
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::filesystem::path path_;
  Array<std::byte> bytes_;
  RasterShape shape_;
};

/// Reads the header of a file's contents. The path is for messages.
std::shared_ptr<const ImageFile> open_image(const std::filesystem::path& path, Array<std::byte> bytes,
                                            const ImageOptions& options);
std::shared_ptr<const ImageFile> open_jpeg(std::filesystem::path path, Array<std::byte> bytes,
                                           const ImageOptions& options);
std::shared_ptr<const ImageFile> open_png(std::filesystem::path path, Array<std::byte> bytes,
                                          const ImageOptions& options);

/// Throws OptionError if they are out of range.
void check_image_options(const ImageOptions& options);

/// The luminance of a colour, by the weights of ITU-R BT.601.
constexpr std::uint8_t grey_of(unsigned red, unsigned green, unsigned blue) {
  return (299 * red + 587 * green + 114 * blue + 500) / 1000;
}

}  // namespace cauce::detail
