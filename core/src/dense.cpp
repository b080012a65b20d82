#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <array>

namespace cauce {
namespace {

// A block of rows this long stays in the first cache while each column is scattered into it.
constexpr std::size_t rows_per_tile = 64;

/// Writes the cell at (row, feature) to `out[(row - begin) * row_step + feature * feature_step]`.
/// The one-hot features must hold zeros already.
template <class T>
void scatter(const Column& column, std::size_t begin, std::size_t end, T* out, std::size_t row_step,
             std::size_t feature_step) {
  if (column.type() == ColumnType::one_hot) {
    const Array<Code>& codes = column.codes();
    for (std::size_t row = begin; row < end; ++row) {
      if (codes[row] != missing_code) out[(row - begin) * row_step + codes[row] * feature_step] = 1;
    }
    return;
  }
  std::array<double, 512> scratch;
  for (std::size_t first = begin; first < end; first += scratch.size()) {
    const auto values =
        column.numbers(first, std::span{scratch}.first(std::min(scratch.size(), end - first)));
    T* cells = out + (first - begin) * row_step;
    if (row_step == 1) {
      std::ranges::copy(values, cells);
    } else {
      for (std::size_t i = 0; i < values.size(); ++i) cells[i * row_step] = static_cast<T>(values[i]);
    }
  }
}

void require_size(std::size_t rows, std::size_t features) {
  if (features == 0 || rows <= max_dense_cells / features) return;
  throw DataError{"a dense form of {} rows by {} features is past the limit of {} cells", rows, features,
                  max_dense_cells};
}

}  // namespace

void require_dense(const Table& table) {
  for (const auto& [name, column] : table.columns()) {
    if (is_numeric(column.type()) || column.type() == ColumnType::one_hot) continue;
    throw DataError{"column '{}' has the type {}; encode it as numbers first, or leave it out", name,
                    to_string(column.type())};
  }
  require_size(table.rows(), table.feature_count());
}

template <class T>
void write_column_major(const Table& table, std::size_t begin, std::size_t end, T* out, std::size_t stride) {
  for (const auto& [name, column] : table.columns()) {
    if (column.type() == ColumnType::one_hot) {
      for (std::size_t level = 0; level < column.feature_count(); ++level) {
        std::fill_n(out + level * stride, end - begin, T{0});
      }
    }
    scatter(column, begin, end, out, 1, stride);
    out += column.feature_count() * stride;
  }
}

template <class T>
void write_row_major(const Table& table, std::size_t begin, std::size_t end, T* out) {
  const std::size_t width = table.feature_count();
  for (std::size_t first = begin; first < end; first += rows_per_tile) {
    const std::size_t last = std::min(end, first + rows_per_tile);
    T* tile = out + (first - begin) * width;
    std::fill_n(tile, (last - first) * width, T{0});
    for (const auto& [name, column] : table.columns()) {
      scatter(column, first, last, tile, width, 1);
      tile += column.feature_count();
    }
  }
}

template <class T>
Array<T> to_row_major(const Table& table) {
  require_dense(table);
  const std::size_t width = table.feature_count();
  Buffer<T> cells{table.rows() * width};
  parallel_blocks(table.rows(), 64 * rows_per_tile, [&](std::size_t begin, std::size_t end) {
    write_row_major(table, begin, end, cells.data() + begin * width);
  });
  return cells;
}

Table expand_one_hot(const Table& table) {
  const std::size_t rows = table.rows();
  require_size(rows, table.feature_count());
  std::vector<NamedColumn> expanded;
  for (const NamedColumn& named : table.columns()) {
    if (named.column.type() != ColumnType::one_hot) {
      expanded.push_back(named);
      continue;
    }
    const Table alone{named};
    Buffer<double> written{rows * alone.feature_count()};
    write_column_major(alone, 0, rows, written.data(), rows);
    const Array<double> cells = std::move(written);
    for (std::size_t level = 0; std::string& name : alone.feature_names()) {
      expanded.push_back({std::move(name), Column::of_numbers(cells.slice(rows * level++, rows))});
    }
  }
  return {std::move(expanded), rows};
}

template void write_column_major(const Table&, std::size_t, std::size_t, float*, std::size_t);
template void write_column_major(const Table&, std::size_t, std::size_t, double*, std::size_t);
template void write_row_major(const Table&, std::size_t, std::size_t, float*);
template void write_row_major(const Table&, std::size_t, std::size_t, double*);
template Array<float> to_row_major(const Table&);
template Array<double> to_row_major(const Table&);

}  // namespace cauce
