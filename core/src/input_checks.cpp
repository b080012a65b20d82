#include "input_checks.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>

#include "cell_checks.hpp"

namespace cauce {

void require_types(const Table& table, const Traits& traits, std::string_view step_name) {
  for (const auto& [name, column] : table.columns()) {
    if (column.type() == ColumnType::category && !traits.takes_categories) {
      throw DataError{
          "column '{}' holds text such as {}, but {} takes numbers; encode it, as OneHotEncoder does", name,
          quoted_list(column.levels().levels(), 3), step_name};
    }
    if (column.type() == ColumnType::timestamp && !traits.takes_timestamps) {
      throw DataError{"column '{}' holds timestamps, which {} cannot take", name, step_name};
    }
  }
}

void require_cells(const Table& table, const Traits& traits, std::string_view step_name,
                   std::span<const std::size_t> source_rows) {
  const auto named_row = [&](std::size_t row) { return source_rows.empty() ? row : source_rows[row]; };
  const std::size_t count = table.columns().size();
  parallel_for(count, count * table.rows(), [&](std::size_t position) {
    const auto& [name, column] = table.columns()[position];
    if (column.has_infinity()) {
      throw DataError{"column '{}' has an infinite value at row index {}; expected a finite number", name,
                      named_row(first_infinite_row(column))};
    }
    if (!traits.takes_missing && column.missing_count() > 0) {
      throw DataError{
          "column '{}' has a missing value at row index {}, which {} cannot take; put a SimpleImputer before "
          "it",
          name, named_row(first_missing_row(column)), step_name};
    }
  });
}

}  // namespace cauce
