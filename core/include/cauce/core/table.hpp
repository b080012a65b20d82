/// The one data type that steps take and give.
///
///     const Table table{{"age", Column::of_numbers({31, 58})}, {"channel", Column::of_texts({"web",
///     "shop"})}}; fmt::print("{}\n", table.select({"channel"}));
#pragma once

#include <cauce/core/column.hpp>

#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cauce {

/// Column names.
using Names = std::vector<std::string>;

/// A column with its name.
struct NamedColumn {
  std::string name;
  Column column;

  bool operator==(const NamedColumn&) const = default;
};

/// Named, typed, immutable columns of equal length. Copying a table or selecting columns copies no cells.
class Table {
 public:
  /// Makes a new column from an old one and its position.
  using Change = std::function<Column(const Column&, std::size_t)>;

  /// No rows and no columns.
  Table();
  /// Throws DataError if a name repeats or the lengths differ.
  explicit Table(std::vector<NamedColumn> columns);
  Table(std::initializer_list<NamedColumn> columns);
  /// As above, but keeps its number of rows even with no column.
  Table(std::vector<NamedColumn> columns, std::size_t rows);

  /// The number of rows.
  std::size_t rows() const { return rows_; }
  /// The columns, in order.
  std::span<const NamedColumn> columns() const;
  /// The columns' names.
  Names names() const;
  /// The number of features, in which a one-hot column counts once for each level.
  std::size_t feature_count() const;
  /// The features' names: a column's own, or `<column>_<level>` for each level of a one-hot column.
  Names feature_names() const;

  /// The column with this name, or null.
  const Column* find(std::string_view name) const;
  /// The column with this name. Throws DataError, suggesting the nearest, if there is none.
  const Column& operator[](std::string_view name) const;
  /// The column at this position.
  const Column& operator[](std::size_t position) const { return columns()[position].column; }

  /// The named columns, in that order.
  Table select(const Names& names) const;
  /// All columns but the named ones, which must exist.
  Table drop(const Names& names) const;
  /// This table with a column replaced or, if the name is new, added last.
  Table with(std::string name, Column column) const;
  /// This table with each column changed, in parallel if it is large. The names stay.
  Table map(const Change& change) const;

  /// The rows at these positions, in that order.
  Table take(std::span<const std::size_t> rows) const;
  /// The `count` rows from `begin` on, without copying.
  Table slice(std::size_t begin, std::size_t count) const;

  /// Whether both have the same names and cells.
  bool operator==(const Table& other) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
  std::size_t rows_ = 0;
};

/// The rows of `top`, then those of `bottom`, whose columns are matched by name.
Table concat(const Table& top, const Table& bottom);

/// The table as aligned text, cut short after `most_rows`.
std::string to_string(const Table& table, std::size_t most_rows = 20);

/// Lets fmt print a table.
inline std::string format_as(const Table& table) { return to_string(table); }

}  // namespace cauce
