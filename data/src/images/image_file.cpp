#include "images/image_file.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/data/image_bytes.hpp>

namespace cauce::detail {

void ImageFile::set_shape(std::size_t height, std::size_t width, const ImageOptions& options) {
  const std::size_t most = std::min(options.max_pixels, Raster::max_values / options.channels);
  if (height * width > most) {
    throw FileError{"the image '{}' is {} x {} pixels; expected at most {} in all (max_pixels)",
                    path_.string(), width, height, most};
  }
  shape_ = {options.channels, static_cast<int>(height), static_cast<int>(width)};
}

void ImageFile::fail(std::string_view cause) const {
  throw FileError{"cannot decode the image '{}': {}", path_.string(), cause};
}

void check_image_options(const ImageOptions& options) {
  if (options.channels != 1 && options.channels != 3) {
    throw OptionError{"channels must be 1 or 3; found {}", options.channels};
  }
}

std::shared_ptr<const ImageFile> open_image(const std::filesystem::path& path, Array<std::byte> bytes,
                                            const ImageOptions& options) {
  check_image_options(options);
  const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  if (text.starts_with("\xff\xd8")) return open_jpeg(path, std::move(bytes), options);
  if (text.starts_with("\x89PNG")) return open_png(path, std::move(bytes), options);
  throw FileError{"the image '{}' is neither a JPEG nor a PNG file", path.string()};
}

}  // namespace cauce::detail

cauce::Raster cauce::decode_image(std::span<const std::byte> contents, const ImageOptions& options) try {
  const auto file = detail::open_image("in memory", {contents, nullptr}, options);
  const RasterShape shape = file->shape();
  return {file->decode({0, 0, shape.width, shape.height}).bytes, shape, Layout::channels_last};
} catch (const FileError& error) {
  throw DataError{"{}", error.what()};
}
