// Changes to each cell of a column by itself. Missing cells stay missing, unless they are the point.
#pragma once

#include <cauce/core/column.hpp>

#include <algorithm>
#include <cmath>

namespace cauce {

/// A numeric column with `fill` in its missing cells.
Column with_missing_filled(const Column& column, double fill);

/// 1 for each missing cell of a numeric or category column, and 0 for the others.
Column missing_flags(const Column& column);

/// `(cell - center) / scale + shift`.
Column rescaled(const Column& column, double center, double scale, double shift);

/// How many of the sorted `edges` are at or below each cell.
Column edges_reached(const Column& column, std::span<const double> edges);

/// Each cell's place among the sorted `quantiles`, from 0 to 1. Among equal ones it is the middle.
Column interpolated_ranks(const Column& column, std::span<const double> quantiles);

/// Any change of a number, one cell at a time.
template <class Change>
Column map_cells(const Column& column, Change change) {
  Buffer<double> cells{column.size()};
  std::ranges::transform(column.numbers(0, cells), cells.begin(),
                         [&](double cell) { return std::isnan(cell) ? cell : change(cell); });
  return Column::of_numbers(std::move(cells));
}

}  // namespace cauce
