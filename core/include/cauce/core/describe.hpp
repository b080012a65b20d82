/// A summary of each column, as a table.
///
///     fmt::print("{}\n", describe_parts({{"train", train.table()}, {"test", test.table()}}));
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// A row for each column: its name as `column`, its `type`, `rows` and `missing_share`; for numbers their
/// `mean`, `min`, `q25`, `median`, `q75` and `max`, interpolated as NumPy does; and as `values`, the number
/// of categories and the three commonest, or the first, median and last timestamp.
Table describe(const Table& table);

/// Some rows, with a name.
struct NamedTable {
  std::string name;
  Table table;
};

/// The same for each part, whose name is in `part`. The rows about one column are together.
Table describe_parts(std::span<const NamedTable> parts);
inline Table describe_parts(std::initializer_list<NamedTable> parts) {
  return describe_parts(std::span{parts});
}

/// The same with a part for each value of the column `by`, such as a class. Throws DataError if it has more
/// than 1,000.
Table describe_by(const Table& table, const std::string& by);

}  // namespace cauce
