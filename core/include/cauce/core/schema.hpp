/// The names, types and levels that a fitted step expects or gives.
///
///     const Table checked = model.input_schema().conform(new_rows);
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// A column's description.
struct Field {
  std::string name;
  ColumnType type = ColumnType::number;
  Dictionary levels = {};  ///< For category and one-hot columns.

  bool operator==(const Field&) const = default;
};

/// An ordered list of fields.
class Schema {
 public:
  Schema() = default;
  explicit Schema(std::vector<Field> fields) : fields_{std::move(fields)} {}
  /// The schema that `table` has.
  static Schema of(const Table& table);

  /// The fields, in order.
  std::span<const Field> fields() const { return fields_; }
  /// The number of fields.
  std::size_t size() const { return fields_.size(); }
  /// The field at this position.
  const Field& operator[](std::size_t position) const { return fields_[position]; }
  /// The fields' names.
  Names names() const { return empty_table().names(); }
  /// The number of features, as in Table.
  std::size_t feature_count() const { return empty_table().feature_count(); }
  /// The features' names, as in Table.
  Names feature_names() const { return empty_table().feature_names(); }
  /// A table with these fields and no rows.
  Table empty_table() const;

  /// Picks these fields from `table` by name, in this order, and ignores its other columns.
  ///
  /// Integers and numbers stand in for each other unconverted, and a column of only missing cells stands in
  /// for any type. A category's codes become this schema's, with new levels after the known ones. Throws one
  /// DataError that lists every absent or mistyped column.
  Table conform(const Table& table) const;

  bool operator==(const Schema&) const = default;

 private:
  std::vector<Field> fields_;
};

}  // namespace cauce
