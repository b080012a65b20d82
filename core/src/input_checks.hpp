// What a step may assume of its input.
#pragma once

#include <cauce/core/table.hpp>
#include <cauce/core/traits.hpp>

namespace cauce {

/// Throws DataError if a column has a type that the step cannot take.
void require_types(const Table& table, const Traits& traits, std::string_view step_name);

/// Throws DataError if a cell is infinite, or missing where the step cannot take that. A message names the
/// row by its entry in `source_rows`, if there are any.
void require_cells(const Table& table, const Traits& traits, std::string_view step_name,
                   std::span<const std::size_t> source_rows = {});

}  // namespace cauce
