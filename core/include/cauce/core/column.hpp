/// One column of a table.
///
///     const Column age = Column::of_numbers({31, missing_number, 58});
///     const Column channel = Column::of_texts({"web", std::nullopt, "shop"});
#pragma once

#include <cauce/core/array.hpp>
#include <cauce/core/dictionary.hpp>

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace cauce {

/// What a column holds.
enum class ColumnType {
  number,     ///< float64 or float32.
  integer,    ///< Exact 64-bit integers.
  category,   ///< Codes into a dictionary of texts.
  timestamp,  ///< Microseconds since 1970, UTC.
  one_hot,    ///< Codes that stand for one 0/1 feature a level; `missing_code` means all zeros.
};

/// The type's name, as in the enumeration.
std::string_view to_string(ColumnType type);

/// Whether the type is number or integer. Steps take one for the other.
constexpr bool is_numeric(ColumnType type) {
  return type == ColumnType::number || type == ColumnType::integer;
}

/// A missing cell in a number column. Any NaN counts as one.
inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();
/// A missing cell in an integer or timestamp column.
inline constexpr std::int64_t missing_integer = std::numeric_limits<std::int64_t>::min();

/// Typed, immutable cells in shared memory. Copies are cheap and safe to use from several threads.
class Column {
 public:
  /// An empty number column.
  Column();

  /// A number column, held as float64.
  static Column of_numbers(Array<double> values);
  static Column of_numbers(std::initializer_list<double> values);
  /// A number column, held as float32.
  static Column of_floats(Array<float> values);
  /// An integer column.
  static Column of_integers(Array<std::int64_t> values);
  static Column of_integers(std::initializer_list<std::int64_t> values);
  /// A timestamp column.
  static Column of_timestamps(Array<std::int64_t> microseconds);
  /// A category column. Throws DataError if a code is neither a level's nor `missing_code`.
  static Column of_codes(Array<Code> codes, Dictionary levels);
  /// A category column, where `std::nullopt` is a missing cell.
  static Column of_texts(const std::vector<std::optional<std::string>>& texts);
  /// A category column with these texts, none of them missing.
  static Column of_names(std::span<const std::string> names) {
    return of_texts({names.begin(), names.end()});
  }
  /// A one-hot column with one feature for each level.
  static Column of_one_hot(Array<Code> codes, Dictionary levels);
  /// A column of any type whose cells are all missing.
  static Column of_missing(ColumnType type, std::size_t size, Dictionary levels = {});

  /// What the column holds.
  ColumnType type() const { return type_; }
  /// The number of cells.
  std::size_t size() const;
  /// How many features the column stands for: one, or as many as a one-hot column's levels.
  std::size_t feature_count() const { return type_ == ColumnType::one_hot ? levels_.size() : 1; }

  /// A numeric column's cells as float64, with NaN for missing. Copies unless they are held that way.
  Array<double> numbers() const;
  /// The same for the rows from `begin` on, as many as `scratch` holds: a view of the column's own memory
  /// where possible, and otherwise `scratch`, filled.
  std::span<const double> numbers(std::size_t begin, std::span<double> scratch) const;
  /// The cells of a number column held as float32, or null if it is any other column.
  const Array<float>* floats() const { return std::get_if<Array<float>>(&cells_); }
  /// The cells of an integer or timestamp column.
  const Array<std::int64_t>& integers() const;
  /// The cells of a category or one-hot column.
  const Array<Code>& codes() const;
  /// The levels of a category or one-hot column; empty for others.
  const Dictionary& levels() const { return levels_; }

  /// Whether the cell is missing. A one-hot cell never is.
  bool is_missing(std::size_t row) const;
  /// The cell as a file would spell it; empty if it is missing.
  std::string text(std::size_t row) const;
  /// The number of missing cells. The first call counts them; later ones are free.
  std::size_t missing_count() const;
  /// Whether any cell is infinite. The first call looks; later ones are free.
  bool has_infinity() const;

  /// The cells at `rows`, in that order. Throws DataError for a position past the end.
  Column take(std::span<const std::size_t> rows) const;
  /// The `count` cells from `begin` on, without copying.
  Column slice(std::size_t begin, std::size_t count) const;

  /// Whether both have the same type and cells. Missing cells are equal, and categories compare as text.
  bool operator==(const Column& other) const;

 private:
  using Cells = std::variant<Array<double>, Array<float>, Array<std::int64_t>, Array<Code>>;
  struct Census;

  Column(ColumnType type, Cells cells, Dictionary levels = {});
  const Census& census() const;

  ColumnType type_;
  Cells cells_;
  Dictionary levels_;
  std::shared_ptr<Census> census_;
};

/// The cells of `top`, then those of `bottom`. Throws DataError if their types do not mix.
Column concat(const Column& top, const Column& bottom);

}  // namespace cauce
