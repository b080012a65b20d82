/// Tables as dense rows, for tensors and kernels. <cauce/core/matrix.hpp> has the same for Eigen.
///
///     const Array<float> cells = to_row_major<float>(table);  // rows() x feature_count()
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// The most cells that a dense form may have. A larger one is refused before anything is allocated.
inline constexpr std::size_t max_dense_cells = std::size_t{1} << 32;

/// Throws DataError if `table` has a category or timestamp column, or more than `max_dense_cells`.
void require_dense(const Table& table);

/// Writes the rows from `begin` to `end`, feature after feature: feature f starts at `out + f * stride`.
/// T is float or double, and the columns are numeric or one-hot. Missing cells become NaN.
template <class T>
void write_column_major(const Table& table, std::size_t begin, std::size_t end, T* out, std::size_t stride);

/// As above, but row after row, with no gaps.
template <class T>
void write_row_major(const Table& table, std::size_t begin, std::size_t end, T* out);

/// The whole table, row after row, written in parallel.
template <class T>
Array<T> to_row_major(const Table& table);

/// The table with each one-hot column replaced by a number column for each level.
Table expand_one_hot(const Table& table);

}  // namespace cauce
