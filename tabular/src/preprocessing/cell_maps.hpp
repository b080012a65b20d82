// Changes to each cell of a column by itself. Missing cells stay missing, unless they are the point.
#pragma once

#include <cauce/core/column.hpp>

namespace cauce {

/// A numeric column with `fill` in its missing cells.
Column with_missing_filled(const Column& column, double fill);

/// 1 for each missing cell of a numeric or category column, and 0 for the others.
Column missing_flags(const Column& column);

/// `(cell - center) / scale + shift`.
Column rescaled(const Column& column, double center, double scale, double shift);

}  // namespace cauce
