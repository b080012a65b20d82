// Features as the distance and kernel loops read them: dense numbers, and codes that are only compared.
#pragma once

#include <cauce/core/row_plan.hpp>

namespace cauce {

/// A one-hot column with up to this many levels is written out as zeros and ones. Model files depend on it.
inline constexpr std::size_t most_dense_levels = 8;

/// A table's columns in two groups, each in the table's order.
struct SplitFeatures {
  Table dense;  ///< Numeric columns and narrow one-hot ones.
  Table coded;  ///< The other one-hot columns, which cost one code a row however many levels they have.

  /// Throws DataError for a column with more levels than a float counts exactly.
  static SplitFeatures of(const Table& table);

  /// The codes, row after row.
  Array<Code> codes() const;
};

/// One row's features, split in the same way.
struct SplitRow {
  std::span<double> numbers;  ///< Written afresh for each row, so a step may change them in place.
  std::span<Code> codes;

  /// Plans the copying of the step's inputs.
  static SplitRow of(RowPlan& plan);
};

/// The table whose columns lie one after another in `cells`.
Table columns_of(const Array<double>& cells, const Names& names, std::size_t rows);

/// How many of a row's codes stand for a 1.
std::size_t count_ones(std::span<const Code> codes);

/// A code as panels hold it. There, a missing code equals no code of the other operand, missing or not.
template <class T>
T packed_code(Code code) {
  return static_cast<T>(code == missing_code ? missing_code - 1 : code);
}

}  // namespace cauce
