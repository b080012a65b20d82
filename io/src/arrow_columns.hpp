// Between Arrow's arrays and columns.
#pragma once

#include <arrow/type_fwd.h>
#include <cauce/core/table.hpp>

namespace cauce {

/// An array that is no struct. The member of a struct is named `<struct>.<member>`.
struct Leaf {
  std::string name;
  std::shared_ptr<arrow::ChunkedArray> cells;
};

/// The array itself or, if it is a struct, the leaves of its members.
std::vector<Leaf> leaves_of(const std::string& name, const std::shared_ptr<arrow::ChunkedArray>& cells);

/// The leaves of all the columns.
std::vector<Leaf> leaves_of(const arrow::Table& table);

/// Whether `column_of` takes this type. It takes no lists, maps or unions.
bool is_convertible(const arrow::DataType& type);

/// The leaf as a column, which shares its memory where the layouts agree. Throws DataError if it cannot be
/// one.
Column column_of(const Leaf& leaf);

/// How a category column is handed to Arrow.
enum class Categories { as_dictionary, as_strings };

/// The table as a batch that shares its cells.
std::shared_ptr<arrow::RecordBatch> batch_of(const Table& table, Categories categories);

}  // namespace cauce
