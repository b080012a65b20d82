// The range of a column, at the speed of memory.
#pragma once

#include <cauce/core/column.hpp>

namespace cauce {

/// With no values, `least` is above `greatest`.
struct ValueRange {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
};

/// The least and the greatest value of a numeric column.
ValueRange range_of(const Column& column);

}  // namespace cauce
