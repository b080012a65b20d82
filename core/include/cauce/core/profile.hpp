/// What a model's training columns looked like.
///
///     const double median = profile_of(model)->columns[0].quantiles[ColumnProfile::steps / 2];
#pragma once

#include <cauce/core/model.hpp>

namespace cauce {

/// One training column. Its least value, greatest value and missing share are exact; the rest comes from a
/// sample of the rows. Weights play no part.
struct ColumnProfile {
  /// The number of equal steps between the first quantile and the last.
  static constexpr std::size_t steps = 50;

  double missing_share = 0;               ///< The share of its cells that were missing.
  std::size_t sample_size = 0;            ///< How many values the sample had.
  std::vector<double> quantiles = {};     ///< Of numbers: the least value, then each 2% up to the greatest.
  std::vector<double> level_shares = {};  ///< Of categories: the share of each of the schema's levels.

  bool operator==(const ColumnProfile&) const = default;
};

/// A model's training rows.
struct Profile {
  std::size_t rows = 0;                     ///< How many there were.
  std::vector<ColumnProfile> columns = {};  ///< One for each field of the input schema.

  bool operator==(const Profile&) const = default;
};

/// The profile that fitting recorded. A step that was fitted inside another has none.
std::optional<Profile> profile_of(const Model& model);

}  // namespace cauce
