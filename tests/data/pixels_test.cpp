// Rasters and pixel kernels against plain loops, and image files. Nothing here needs LibTorch.
#include <cauce/core/random.hpp>

#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "images/pixel_kernels.hpp"
#include "support/helpers.hpp"

namespace cauce::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

// An image that does each change at once, one value at a time.
struct Plain {
  RasterShape shape;
  std::vector<double> values;

  double at(int c, int y, int x, double fill = 0) const {
    const bool inside = y >= 0 && y < shape.height && x >= 0 && x < shape.width;
    return inside ? values[(c * shape.height + y) * shape.width + x] : fill;
  }

  void remake(int height, int width, const std::function<double(int, int, int)>& value) {
    Plain made{{shape.channels, height, width}, {}};
    for (std::size_t i = 0; i < made.shape.size(); ++i) {
      made.values.push_back(value(i / made.shape.area(), i / width % height, i % width));
    }
    *this = made;
  }

  void transpose() {
    remake(shape.width, shape.height, [&](int c, int y, int x) { return at(c, x, y); });
  }

  void resize_width(int width) {
    const double step = 1.0 * shape.width / width;
    remake(shape.height, width, [&](int c, int y, int x) {
      double sum = 0;
      double total = 0;
      for (int source = 0; source < shape.width; ++source) {
        const double weight =
            std::max(0.0, 1 - std::abs(source + 0.5 - step * (x + 0.5)) / std::max(step, 1.0));
        if (weight > 0) sum += weight * at(c, y, source);
        total += weight;
      }
      return sum / total;
    });
  }
};

Bytes random_bytes(std::size_t count, Random& random) {
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = random.below(256);
  return bytes;
}

std::vector<float> random_floats(std::size_t count, Random random) {
  std::vector<float> values(count);
  for (float& value : values) value = random.uniform();
  return values;
}

template <class Range>
std::vector<double> doubles(const Range& values) {
  return {values.begin(), values.end()};
}

std::pair<Raster, Plain> random_image(Random& random) {
  const auto number = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  const RasterShape shape{std::array{1, 3, 3, 4}[random.below(4)], number(9), number(110)};
  const Bytes bytes = random_bytes(shape.size(), random);
  const Layout layout = random.below(2) == 0 ? Layout::channels_first : Layout::channels_last;
  Plain plain{shape, {}};
  plain.remake(shape.height, shape.width, [&](int c, int y, int x) {
    const int pixel = y * shape.width + x;
    return bytes[layout == Layout::channels_first ? c * shape.area() + pixel : pixel * shape.channels + c] /
           255.0;
  });
  std::vector<float> floats(bytes.begin(), bytes.end());
  for (float& value : floats) value /= 255;
  return {random.below(2) == 0 ? Raster{Array{bytes}, shape, layout} : Raster{Array{floats}, shape, layout},
          plain};
}

void random_change(Raster& raster, Plain& plain, Random& random) {
  const auto number = [&](int low, int high) { return low + static_cast<int>(random.below(high - low + 1)); };
  const int height = plain.shape.height;
  const int width = plain.shape.width;
  const Rect rect{number(-5, width / 2), number(-3, height / 2 + 1), number(1, 50), number(1, 9)};
  const float fill = number(0, 1) / 2.0F;
  switch (random.below(6)) {
    case 0:
      raster.crop(rect, fill);
      return plain.remake(rect.height, rect.width, [&](int c, int y, int x) {
        return plain.at(c, y + rect.top, x + rect.left, fill);
      });
    case 1:
      raster.flip_horizontally();
      return plain.remake(height, width, [&](int c, int y, int x) { return plain.at(c, y, width - 1 - x); });
    case 2:
      raster.flip_vertically();
      return plain.remake(height, width, [&](int c, int y, int x) { return plain.at(c, height - 1 - y, x); });
    case 3:
      raster.transpose();
      return plain.transpose();
    case 4:
      raster.resize(rect.height, rect.width);
      plain.resize_width(rect.width);
      plain.transpose();
      plain.resize_width(rect.height);
      return plain.transpose();
    default:
      std::vector<Rescale> channels(plain.shape.channels);
      for (int c = 0; c < plain.shape.channels; ++c) channels[c] = {0.5F + c / 4.0F, fill - c};
      raster.rescale(channels);
      return plain.remake(
          height, width, [&](int c, int y, int x) { return plain.at(c, y, x) * (0.5 + c / 4.0) + fill - c; });
  }
}

std::string jpeg_of(const Bytes& rgb, int height, int width, int sampling, bool progressive = false) {
  const std::unique_ptr<void, void (*)(tjhandle)> encoder{tj3Init(TJINIT_COMPRESS), tj3Destroy};
  tj3Set(encoder.get(), TJPARAM_QUALITY, 90);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, sampling);
  tj3Set(encoder.get(), TJPARAM_PROGRESSIVE, progressive ? 1 : 0);
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  REQUIRE(tj3Compress8(encoder.get(), rgb.data(), width, 0, height, TJPF_RGB, &bytes, &size) == 0);
  std::string file{bytes, bytes + size};
  tj3Free(bytes);
  return file;
}

std::string png_of(const Bytes& rgb, int height, int width) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  std::string file(2 * rgb.size() + 1000, '\0');
  png_alloc_size_t size = file.size();
  REQUIRE(png_image_write_to_memory(&image, file.data(), &size, 0, rgb.data(), 0, nullptr) != 0);
  return file.substr(0, size);
}

TEST_CASE("any chain of changes, done in one pass, equals doing each in turn") {
  on_each_simd_target([] {
    for (Seed seed = 0; seed < 300; ++seed) {
      CAPTURE(seed);
      Random random{seed};
      auto [raster, plain] = random_image(random);
      for (std::size_t left = random.below(6); left > 0; --left) random_change(raster, plain, random);
      REQUIRE(raster.shape() == plain.shape);
      REQUIRE(largest_gap(doubles(raster.values()), plain.values) < 1e-5);
    }
  });
}

TEST_CASE("the value kernels agree with plain loops") {
  on_each_simd_target([] {
    for (const std::size_t area : {1, 17, 1500}) {
      const std::vector<float> given = random_floats(3 * area, Random{area});
      const detail::ValueSummary summary = detail::summarize(given);
      CHECK(summary.lowest == std::ranges::min(given));
      CHECK(summary.highest == std::ranges::max(given));
      CHECK(summary.sum == doctest::Approx(std::reduce(given.begin(), given.end(), 0.0)));

      const auto check = [&](auto kernel, auto expected_at) {
        std::vector<float> values = given;
        kernel(std::span{values});
        std::vector<double> expected(values.size());
        for (std::size_t i = 0; i < expected.size(); ++i)
          expected[i] = std::clamp<double>(expected_at(i), 0, 1);
        CHECK(largest_gap(doubles(values), expected) < 1e-5);
      };
      check([](auto values) { detail::rescale_clamped(values, {2, -0.5}); },
            [&](auto i) { return 2 * given[i] - 0.5; });
      check([](auto values) { detail::scale_saturation(values, {0, 1, 0}, 2); },
            [&](auto i) { return 2 * given[i] - given[area + i % area]; });
      // A third of the wheel takes red to green, green to blue and blue to red.
      check([](auto values) { detail::shift_hue(values, 1.0F / 3); },
            [&](auto i) { return given[(i + 2 * area) % given.size()]; });
      const std::vector<float> ones(given.size(), 1);
      check([&](auto values) { detail::blend(given.data(), ones.data(), 0.25, values); },
            [&](auto i) { return given[i] / 4 + 0.75; });
    }
    CHECK(!detail::summarize(std::vector<float>{1, 2, NAN}).finite);
  });
}

TEST_CASE("noise is standard normal, and neither neighbours nor keys are correlated") {
  on_each_simd_target([] {
    constexpr std::size_t count = 50'001;
    std::vector<float> one(count);
    std::vector<float> other(count);
    detail::add_noise(one, 1, Random{1}.bits());
    detail::add_noise(other, 1, Random{2}.bits());
    const auto mean = [&](auto term) {
      double sum = 0;
      for (std::size_t i = 1; i < count; ++i) sum += term(i);
      return sum / count;
    };
    CHECK(std::abs(mean([&](auto i) { return one[i]; })) < 0.02);
    CHECK(std::abs(mean([&](auto i) { return one[i] * one[i]; }) - 1) < 0.03);
    CHECK(std::abs(mean([&](auto i) { return std::pow(one[i], 4); }) - 3) < 0.2);
    CHECK(std::abs(mean([&](auto i) { return one[i] * one[i - 1]; })) < 0.02);
    CHECK(std::abs(mean([&](auto i) { return one[i] * other[i]; })) < 0.02);
  });
}

TEST_CASE("a warp is bilinear, and reads the border outside the image") {
  on_each_simd_target([] {
    const RasterShape shape{2, 7, 21};
    const std::vector<float> given = random_floats(shape.size(), Random{3});
    const detail::PlaneMap map{0.9, 0.4, -3, -0.3, 1.1, 2};
    Raster bordered{Array{given}, shape};
    bordered.crop({-2, -2, 25, 11}, 0.5);
    std::vector<float> warped(shape.size());
    detail::warp(bordered.values().data(), shape, map, warped.data());

    Plain plain{shape, doubles(given)};
    plain.remake(7, 21, [&](int c, int row, int column) {
      const double x = map.x(column + 0.5, row + 0.5) - 0.5;
      const double y = map.y(column + 0.5, row + 0.5) - 0.5;
      const int left = std::floor(x);
      const int top = std::floor(y);
      const auto along = [&](int at) {
        return std::lerp(plain.at(c, at, left, 0.5), plain.at(c, at, left + 1, 0.5), x - left);
      };
      return std::lerp(along(top), along(top + 1), y - top);
    });
    CHECK(largest_gap(doubles(warped), plain.values) < 1e-5);
  });
}

TEST_CASE("decoding a crop of a JPEG gives the very pixels that decoding all of it gives") {
  const ScratchFolder folder;
  Random random{5};
  const Bytes rgb = random_bytes(3 * 61 * 83, random);
  for (const int sampling : {TJSAMP_444, TJSAMP_422, TJSAMP_420, TJSAMP_440, TJSAMP_411, TJSAMP_GRAY}) {
    for (const bool progressive : {false, true}) {
      const Raster file = read_image(folder.write("a.jpg", jpeg_of(rgb, 61, 83, sampling, progressive)));
      const Raster whole{Array{file.values()}, file.shape()};
      for (int turn = 0; turn < 60; ++turn) {
        const auto number = [&](int bound) { return static_cast<int>(random.below(bound)); };
        const Rect rect{number(90) - 5, number(66) - 5, 1 + number(turn + 1), 1 + number(40)};
        INFO(sampling, " ", progressive, " ", rect.left, " ", rect.top, " ", rect.width, " ", rect.height);
        std::array both{file, whole};
        for (Raster& each : both) {
          each.crop(rect);
          if (turn % 3 == 0) each.resize(9, 9);
        }
        REQUIRE(largest_gap(doubles(both[0].values()), doubles(both[1].values())) < 1e-6);
      }
    }
  }
}

TEST_CASE("a PNG gives its pixels, whatever its name") {
  const ScratchFolder folder;
  const Bytes rgb{255, 0, 0, 0, 51, 102};
  const auto path = folder.write("really_png.jpg", png_of(rgb, 1, 2));
  CHECK(largest_gap(doubles(read_image(path).values()), {1, 0, 0, 0.2, 0, 0.4}) < 1e-6);
  CHECK(largest_gap(doubles(read_image(path, {.channels = 1}).values()), {76 / 255.0, 42 / 255.0}) < 1e-6);
}

TEST_CASE("an image that is cut short, damaged or too large is refused by name") {
  const ScratchFolder folder;
  Random random{7};
  const Bytes rgb = random_bytes(3 * 40 * 40, random);
  const auto corner = [&](const std::string& contents, const ImageOptions& options = {}) {
    Raster raster = read_image(folder.write("bad.img", contents), options);
    raster.crop({0, 0, 2, 2});
    return raster.values();
  };
  for (const std::string& file : {jpeg_of(rgb, 40, 40, TJSAMP_420), png_of(rgb, 40, 40)}) {
    for (std::size_t size = 0; size < file.size() - 20; size += 1 + size / 8) {
      CHECK_FAILS(FileError, "bad.img", corner(file.substr(0, size)));
    }
    CHECK_FAILS(FileError, "bad.img' is 40 x 40 pixels; expected at most 1599",
                corner(file, {.max_pixels = 1599}));
    for (int turn = 0; turn < 200; ++turn) {
      std::string damaged = file;
      damaged[random.below(std::min<std::size_t>(file.size(), 700))] ^= 1 << random.below(8);
      try {
        const Buffer<float> values = corner(damaged, {.max_pixels = 100'000});
        CHECK(detail::summarize(values).finite);
      } catch (const FileError& error) {
        CHECK(doctest::Contains("bad.img") == doctest::String{error.what()});
      }
    }
  }
  CHECK_FAILS(FileError, "absent.png", read_image(folder / "absent.png"));
}

}  // namespace
}  // namespace cauce::testing
