#include <turbojpeg.h>

#include <algorithm>

#include "images/image_file.hpp"

namespace cauce::detail {
namespace {

using Decoder = std::unique_ptr<void, void (*)(tjhandle)>;

// Adobe's convention, which all writers follow, stores each ink inverted.
Buffer<std::uint8_t> from_inks(const Buffer<std::uint8_t>& inks, int channels) {
  Buffer<std::uint8_t> colours{inks.size() / 4 * channels};
  std::uint8_t* out = colours.data();
  for (const std::uint8_t* ink = inks.begin(); ink != inks.end(); ink += 4) {
    std::uint8_t rgb[3];
    for (int i = 0; i < 3; ++i) rgb[i] = (ink[i] * ink[3] + 127) / 255;
    if (channels == 1) rgb[0] = grey_of(rgb[0], rgb[1], rgb[2]);
    out = std::copy_n(rgb, channels, out);
  }
  return colours;
}

class JpegFile final : public ImageFile {
 public:
  JpegFile(std::filesystem::path path, Array<std::byte> bytes, const ImageOptions& options)
      : ImageFile{std::move(path), std::move(bytes)} {
    const Decoder decoder = start();
    const int height = tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT);
    const int width = tj3Get(decoder.get(), TJPARAM_JPEGWIDTH);
    if (height < 1 || width < 1) fail("it has no pixels");
    set_shape(height, width, options);
  }

  Decoded decode(const Rect& wanted) const override {
    const Decoder decoder = start();
    const Rect rect = choose_region(decoder, wanted);
    const int colour_space = tj3Get(decoder.get(), TJPARAM_COLORSPACE);
    const bool inks = colour_space == TJCS_CMYK || colour_space == TJCS_YCCK;
    const int format = inks ? TJPF_CMYK : shape().channels == 1 ? TJPF_GRAY : TJPF_RGB;
    Buffer<std::uint8_t> pixels{RasterShape{tjPixelSize[format], rect.height, rect.width}.size()};
    check(decoder, tj3Decompress8(decoder.get(), data(), size(), pixels.data(), 0, format));
    return {inks ? from_inks(pixels, shape().channels) : std::move(pixels), rect};
  }

 private:
  void check(const Decoder& decoder, int status) const {
    if (status != 0) fail(tj3GetErrorStr(decoder.get()));
  }

  Decoder start() const {
    constexpr int most_scans = 500;  // Without a limit, a small progressive file can take minutes.
    Decoder decoder{tj3Init(TJINIT_DECOMPRESS), tj3Destroy};
    if (!decoder) throw std::bad_alloc{};
    tj3Set(decoder.get(), TJPARAM_STOPONWARNING, 1);
    tj3Set(decoder.get(), TJPARAM_SCANLIMIT, most_scans);
#ifdef TURBOJPEG_VERSION_NUMBER
    tj3Set(decoder.get(), TJPARAM_SAVEMARKERS, 0);
#endif
    check(decoder, tj3DecompressHeader(decoder.get(), data(), size()));
    return decoder;
  }

  // Tells the decoder to skip what it can around `wanted`, and returns what it will then give.
  Rect choose_region(const Decoder& decoder, const Rect& wanted) const {
    const RasterShape whole = shape();
    const int sampling = tj3Get(decoder.get(), TJPARAM_SUBSAMP);
    // A file with no end marker may be cut short, which only decoding all of it shows.
    const bool has_end = data()[size() - 2] == 0xff && data()[size() - 1] == 0xd9;
    if (!has_end || sampling == TJSAMP_UNKNOWN || tj3Get(decoder.get(), TJPARAM_LOSSLESS) != 0) {
      return {0, 0, whole.width, whole.height};
    }
    // Colour is interpolated from the neighbouring pixels, so those at the region's edges differ.
    constexpr int margin = 4;
    const int block = tjMCUWidth[sampling];
    const int left = std::max(wanted.left - margin, 0) / block * block;
    const int right = std::min(wanted.left + wanted.width + margin, whole.width);
    check(decoder, tj3SetCroppingRegion(decoder.get(), {left, wanted.top, right - left, wanted.height}));
    return {left, wanted.top, right - left, wanted.height};
  }
};

}  // namespace

std::shared_ptr<const ImageFile> open_jpeg(std::filesystem::path path, Array<std::byte> bytes,
                                           const ImageOptions& options) {
  return std::make_shared<const JpegFile>(std::move(path), std::move(bytes), options);
}

}  // namespace cauce::detail
