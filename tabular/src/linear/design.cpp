#include "design.hpp"

#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <bit>

namespace cauce {

ColumnBlock::ColumnBlock(std::size_t columns, std::size_t rows) {
  // An odd number of cache lines apart, the columns do not compete for the same cache sets.
  const std::size_t stride = 8 * (block_count(rows, 8) | 1);
  cells_ = Buffer<double>{columns * stride};
  for (std::size_t column = 0; column < columns; ++column) starts_.push_back(cells_.data() + column * stride);
}

Design::Design(const Table& table, bool with_ones) : rows{table.rows()}, has_ones{with_ones} {
  for (const auto& [name, column] : table.columns()) {
    const std::size_t feature = numeric.size() + level_count;
    if (column.type() == ColumnType::one_hot) {
      one_hot.push_back({column, feature, level_count});
      level_count += column.feature_count();
    } else {
      numeric.push_back({column, feature});
    }
  }
}

std::size_t Design::block_rows(std::size_t columns) {
  return columns <= 128 ? 512 : columns <= 512 ? 256 : 128;
}

void Design::load(std::size_t begin, std::size_t count, const ColumnBlock& scratch,
                  std::span<const double*> starts) const {
  std::ranges::copy(scratch.columns().first(starts.size()), starts.begin());
  for (std::size_t i = 0; const auto& [column, feature, center, factor] : numeric) {
    const std::span<const double> values = column.numbers(begin, {scratch[i], count});
    if (center == 0 && factor == 1) {
      starts[i] = values.data();
    } else {
      standardize(values, center, factor, scratch[i]);
    }
    ++i;
  }
  if (has_ones) std::fill_n(scratch[numeric.size()], count, 1);
  if (starts.size() == dense_count()) return;

  const Scores levels = scratch.columns().subspan(dense_count(), level_count);
  for (double* level : levels) std::fill_n(level, count, 0);
  for (const OneHot& each : one_hot) {
    const Code* codes = each.column.codes().data() + begin;
    for (std::size_t row = 0; row < count; ++row) {
      if (codes[row] != missing_code) levels[each.level + codes[row]][row] = 1;
    }
  }
}

std::vector<double> sum_over_blocks(std::size_t blocks, std::size_t size, double cost,
                                    const std::function<void(std::size_t, std::size_t, double*)>& add) {
  // A run must repay waking a thread, and clearing and adding its own sums.
  constexpr std::size_t most_cells = std::size_t{1} << 23;
  const auto worthwhile = static_cast<std::size_t>(cost / (1e6 + 200.0 * size));
  const std::size_t runs = std::bit_floor(std::max<std::size_t>(
      1, std::min({worthwhile, blocks, std::clamp<std::size_t>(most_cells / size, 2, 32)})));
  std::vector<std::vector<double>> sums(runs);
  parallel_for(runs, [&](std::size_t run) {
    sums[run].resize(size);
    add(blocks * run / runs, blocks * (run + 1) / runs, sums[run].data());
  });
  for (std::size_t run = 1; run < runs; ++run)
    std::ranges::transform(sums[0], sums[run], sums[0].begin(), std::plus{});
  return std::move(sums[0]);
}

}  // namespace cauce
