// What programs and spreadsheets add around a table, and is no part of it.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// Whether an unnamed column says nothing: it is empty, or comes first and only numbers the rows, as in
/// pandas and R.
bool is_filler(const Column& column, std::size_t position);

/// Whether the last row says "Total" or the like, and holds the sum of a column above it.
bool ends_in_totals(const Table& table);

}  // namespace cauce
