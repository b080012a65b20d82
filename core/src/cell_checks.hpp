// Finding the cell to blame in a message.
#pragma once

#include <cauce/core/column.hpp>

#include <algorithm>
#include <cmath>

namespace cauce {

/// The first missing cell of a column that has one.
inline std::size_t first_missing_row(const Column& column) {
  std::size_t row = 0;
  while (!column.is_missing(row)) ++row;
  return row;
}

/// The first infinite cell of a column that has one.
inline std::size_t first_infinite_row(const Column& column) {
  const Array<double> values = column.numbers();
  return std::ranges::find_if(values, [](double value) { return std::isinf(value); }) - values.begin();
}

}  // namespace cauce
