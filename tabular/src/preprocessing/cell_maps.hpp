// Changes to each cell of a column by itself. Missing cells stay missing, unless they are the point.
#pragma once

#include <cauce/core/row_plan.hpp>

#include <algorithm>
#include <cmath>

namespace cauce {

/// Writes a change of each of `cells` to `out`, which may be the same memory.
using CellMap = std::function<void(std::span<const double> cells, double* out)>;

/// A numeric column, or one row's cell, after the change.
Column mapped(const Column& column, const CellMap& map);
CellRef mapped(RowPlan& plan, const CellRef& cell, CellMap map);

/// A numeric column with `fill` in its missing cells.
Column with_missing_filled(const Column& column, double fill);

/// 1 for each missing cell of a numeric or category column, and 0 for the others.
Column missing_flags(const Column& column);

/// `(cell - center) / scale + shift`.
Column rescaled(const Column& column, double center, double scale, double shift);
CellRef rescaled(RowPlan& plan, const CellRef& cell, double center, double scale, double shift);

/// How many of the sorted `edges` are at or below each cell.
CellMap edges_reached(std::span<const double> edges);

/// Each cell's place among the sorted `quantiles`, from 0 to 1. Among equal ones it is the middle.
CellMap interpolated_ranks(std::span<const double> quantiles);

/// Any change of a number, one cell at a time.
template <class Change>
CellMap each_cell(Change change) {
  return [change](std::span<const double> cells, double* out) {
    std::ranges::transform(cells, out, [&](double cell) { return std::isnan(cell) ? cell : change(cell); });
  };
}

}  // namespace cauce
