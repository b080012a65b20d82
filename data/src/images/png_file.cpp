#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>

#include "images/image_file.hpp"

namespace cauce::detail {
namespace {

// One pass of libpng over a file in memory.
class PngReader {
 public:
  explicit PngReader(std::span<const unsigned char> bytes)
      : rest_{bytes},
        png_{png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                    [](png_structp, png_const_charp) {})},
        info_{png_create_info_struct(png_)} {
    if (info_ == nullptr) throw std::bad_alloc{};
    png_set_read_fn(png_, this, on_read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// Whether `work(png, info)` succeeded. libpng leaves it by longjmp, so it must own nothing.
  template <class Work>
  bool run(Work work) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng has no other way to report an error.
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    work(png_, info_);
    return true;
  }

  std::string_view error() const { return error_.data(); }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& error = static_cast<PngReader*>(png_get_error_ptr(png))->error_;
    std::string_view{message}.copy(error.data(), error.size() - 1);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep out, std::size_t count) {
    auto& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "the file is cut short");
    std::copy_n(rest.begin(), count, out);
    rest = rest.subspan(count);
  }

  std::span<const unsigned char> rest_;
  std::array<char, 200> error_{};
  png_structp png_;
  png_infop info_;
};

Buffer<std::uint8_t> to_grey(const Buffer<std::uint8_t>& rgb) {
  Buffer<std::uint8_t> grey{rgb.size() / 3};
  for (std::size_t i = 0; i < grey.size(); ++i) grey[i] = grey_of(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
  return grey;
}

class PngFile final : public ImageFile {
 public:
  PngFile(std::filesystem::path path, Array<std::byte> bytes, const ImageOptions& options)
      : ImageFile{std::move(path), std::move(bytes)} {
    PngReader reader{{data(), size()}};
    const bool read = reader.run([&](png_structp png, png_infop info) {
      png_read_info(png, info);
      set_shape(png_get_image_height(png, info), png_get_image_width(png, info), options);
      has_colour_ = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;
    });
    if (!read) fail(reader.error());
  }

  // Each row depends on the one before, and the checksums come last, so all of it is read.
  Decoded decode(const Rect& /*rect*/) const override {
    const RasterShape read_as{has_colour_ ? 3 : shape().channels, shape().height, shape().width};
    const std::size_t row_bytes = read_as.size() / read_as.height;
    Buffer<std::uint8_t> pixels{read_as.size()};
    PngReader reader{{data(), size()}};
    const bool read = reader.run([&](png_structp png, png_infop info) {
      png_read_info(png, info);
      png_set_expand(png);
      png_set_scale_16(png);
      png_set_strip_alpha(png);
      if (read_as.channels == 3) png_set_gray_to_rgb(png);
      const int passes = png_set_interlace_handling(png);
      png_read_update_info(png, info);
      if (png_get_rowbytes(png, info) != row_bytes) png_error(png, "its pixel format is not supported");
      for (int row = 0; row < passes * read_as.height; ++row) {
        png_read_row(png, pixels.data() + row % read_as.height * row_bytes, nullptr);
      }
    });
    if (!read) fail(reader.error());
    return {read_as == shape() ? std::move(pixels) : to_grey(pixels), {0, 0, read_as.width, read_as.height}};
  }

 private:
  bool has_colour_ = false;
};

}  // namespace

std::shared_ptr<const ImageFile> open_png(std::filesystem::path path, Array<std::byte> bytes,
                                          const ImageOptions& options) {
  return std::make_shared<const PngFile>(std::move(path), std::move(bytes), options);
}

}  // namespace cauce::detail
