#include <cauce/core/error.hpp>
#include <cauce/data/input_contract.hpp>

#include <cmath>

#include "images/pixel_kernels.hpp"

namespace cauce {
namespace {

template <class T>
void require_within(std::string_view what, T found, std::optional<T> lowest, std::optional<T> highest) {
  const bool too_low = lowest && found < *lowest;
  if (!too_low && !(highest && found > *highest)) return;
  throw DataError{"the input's {} is {}; the contract expects {}{}", what, found,
                  lowest == highest ? ""
                  : too_low         ? "at least "
                                    : "at most ",
                  too_low ? *lowest : *highest};
}

void check_values(const Raster& raster, std::optional<double> lowest, std::optional<double> highest) {
  const bool bytes = raster.holds_bytes();
  if (raster.shape().size() == 0 || (bytes && lowest.value_or(0) <= 0 && highest.value_or(255) >= 255))
    return;
  const detail::ValueSummary found = detail::summarize(raster.values());
  if (!found.finite) throw DataError{"the input has a value that is NaN or infinite"};
  // Compared as float32, so that a value stored from the bound itself passes.
  const auto stored = [&](float value) { return bytes ? std::round(value * 255) : value; };
  require_within<float>("lowest value", stored(found.lowest), lowest, {});
  require_within<float>("highest value", stored(found.highest), {}, highest);
}

void check(std::monostate /*no contract*/, const Raster& /*raster*/) {}

void check(const ImageContract& contract, const Raster& raster) {
  if (raster.is_series()) throw DataError{"the input is a series; the contract expects an image"};
  const RasterShape shape = raster.shape();
  require_within("number of channels", shape.channels, contract.channels, contract.channels);
  require_within("height", shape.height, contract.height, contract.height);
  require_within("width", shape.width, contract.width, contract.width);
  const DType dtype = raster.holds_bytes() ? DType::u8 : DType::f32;
  if (contract.dtype && dtype != *contract.dtype) {
    throw DataError{"the input's type is {}; the contract expects {}", to_string(dtype),
                    to_string(*contract.dtype)};
  }
  if (shape.channels >= 3 && raster.channel_order() != contract.channel_order) {
    const bool wants_rgb = contract.channel_order == ChannelOrder::rgb;
    throw DataError{"the input's channels are {}; the contract expects {}", wants_rgb ? "BGR" : "RGB",
                    wants_rgb ? "RGB" : "BGR"};
  }
  check_values(raster, contract.lowest, contract.highest);
}

void check(const SeriesContract& contract, const Raster& raster) {
  if (!raster.is_series()) throw DataError{"the input is an image; the contract expects a series"};
  require_within("number of features", raster.shape().channels, contract.features, contract.features);
  require_within("length", raster.shape().width, contract.min_length, contract.max_length);
  check_values(raster, contract.lowest, contract.highest);
}

}  // namespace

void check_input(const InputContract& contract, const Raster& raster) {
  std::visit([&](const auto& each) { check(each, raster); }, contract);
}

}  // namespace cauce
