/// Choosing columns by name or by type.
///
///     ColumnTransformer{{"num", numeric_columns, StandardScaler{}}, {"cat", {"channel"}, OneHotEncoder{}}};
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// A choice of columns by their type.
enum ColumnsOfType : std::uint8_t {
  all_columns,        ///< Every column.
  numeric_columns,    ///< Numbers and integers.
  category_columns,   ///< Categories.
  timestamp_columns,  ///< Timestamps.
};

/// Picks columns from a table, by a list of names or by type.
class ColumnSelector {
 public:
  ColumnSelector(ColumnsOfType type) : choice_{type} {}
  ColumnSelector(Names names) : choice_{std::move(names)} {}
  ColumnSelector(std::initializer_list<std::string> names) : choice_{Names(names)} {}

  /// The names of the columns it picks. Throws DataError if a listed one is absent.
  Names pick(const Table& table) const;
  /// The type or the names.
  const std::variant<ColumnsOfType, Names>& choice() const { return choice_; }

 private:
  std::variant<ColumnsOfType, Names> choice_;
};

}  // namespace cauce
