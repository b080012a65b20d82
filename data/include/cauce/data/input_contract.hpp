/// What a network expects of an image or a series, checked before any transform.
///
///     const ImageContract photos{.channels = 3, .dtype = DType::u8};
///     const SeriesContract readings{.features = 12, .min_length = 7, .lowest = -3, .highest = 3};
#pragma once

#include <cauce/core/tensor_file.hpp>
#include <cauce/data/raster.hpp>

#include <optional>
#include <variant>

namespace cauce {

/// What an image must be. What is left unset is not checked.
struct ImageContract {
  std::optional<int> channels = {};
  std::optional<int> height = {};
  std::optional<int> width = {};
  std::optional<DType> dtype = {};                 ///< u8 or f32.
  std::optional<double> lowest = {};               ///< Of the values as stored: bytes run to 255.
  std::optional<double> highest = {};              ///< Likewise.
  ChannelOrder channel_order = ChannelOrder::rgb;  ///< Also what a bare tensor is taken to have.
  Layout layout = Layout::channels_first;          ///< How a bare tensor is read.

  bool operator==(const ImageContract&) const = default;
};

/// What a series of float32 must be. What is left unset is not checked.
struct SeriesContract {
  std::optional<int> features = {};
  std::optional<int> min_length = {};
  std::optional<int> max_length = {};
  std::optional<double> lowest = {};
  std::optional<double> highest = {};

  bool operator==(const SeriesContract&) const = default;
};

/// Either contract, or none.
using InputContract = std::variant<std::monostate, ImageContract, SeriesContract>;

/// Throws DataError, saying what was found and what was expected, if the raster breaks the contract. NaN and
/// infinity break every contract.
void check_input(const InputContract& contract, const Raster& raster);

}  // namespace cauce
