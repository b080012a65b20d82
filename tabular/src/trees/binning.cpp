#include "trees/binning.hpp"

#include <cauce/core/parallel.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace cauce::trees {
namespace {

/// An integer that sorts as the value does. Both zeros give the same.
std::uint64_t sort_key(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | std::numeric_limits<std::int64_t>::min()));
}

constexpr Entry entry_of(std::uint64_t rank, std::uint64_t position) { return rank << 32 | position; }

/// Ranks entries whose keys agree but for the bits in `low_bits`. Returns the next free rank.
Rank rank_close_values(std::span<Entry> run, std::span<const double> values, Entry low_bits, Rank rank) {
  for (Entry& entry : run) entry = entry_of(sort_key(values[entry & low_bits]) & low_bits, entry & low_bits);
  if (!std::ranges::is_sorted(run)) hwy::VQSort(run.data(), run.size(), hwy::SortAscending{});
  Rank previous = rank_of(run.front());
  for (Entry& entry : run) {
    rank += rank_of(entry) != previous ? 1 : 0;
    previous = rank_of(entry);
    entry = entry_of(rank, position_of(entry));
  }
  return rank + 1;
}

/// A bin for each distinct value if they are few, and otherwise bins of about equal weight.
Bins bin_numbers(std::span<const double> values, const Targets& targets, std::size_t max_bins, Bin* cells) {
  const Buffer<Entry> room{values.size()};
  const std::span<const Entry> sorted = sort_values(values, room.data());
  const bool are_few = sorted.empty() || rank_of(sorted.back()) < max_bins;
  double total = 0;
  for (const Entry entry : sorted) total += targets.weight(position_of(entry));

  Bins bins;
  double passed = 0;
  double next_quantile = 1;
  const auto bin_count = static_cast<double>(max_bins);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const std::uint32_t row = position_of(sorted[i]);
    cells[row] = static_cast<Bin>(bins.edges.size());
    passed += targets.weight(row);
    if (!are_few && (passed * bin_count < next_quantile * total || next_quantile >= bin_count)) continue;
    if (i + 1 == sorted.size() || rank_of(sorted[i + 1]) == rank_of(sorted[i])) continue;
    bins.edges.push_back(threshold_between(values[row], values[position_of(sorted[i + 1])]));
    next_quantile = std::max(next_quantile, std::floor(passed * bin_count / total)) + 1;
  }
  bins.edges.push_back(above_all);
  bins.count = bins.edges.size();
  if (sorted.size() == values.size()) return bins;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) cells[row] = static_cast<Bin>(bins.count);
  }
  return bins;
}

/// With more levels than bins, levels of similar mean target share a bin, and the rare ones share the last.
Bins group_levels(const Column& column, const Targets& targets, std::size_t max_bins) {
  constexpr std::size_t fewest_rows = 10;
  const std::size_t levels = column.levels().size();
  std::vector<std::size_t> rows(levels);
  std::vector<double> weights(levels);
  std::vector<double> means(levels);
  for (std::size_t row = 0; row < column.size(); ++row) {
    const Code code = column.codes()[row];
    if (code == missing_code) continue;
    ++rows[code];
    weights[code] += targets.weight(row);
    means[code] += targets.weight(row) * targets.scaled(row);
  }
  for (std::size_t level = 0; level < levels; ++level) {
    means[level] = rows[level] < fewest_rows ? missing_number : means[level] / weights[level];
  }
  const Buffer<Entry> room{levels};
  const std::span<const Entry> common = sort_values(means, room.data());
  const std::size_t groups = std::min(common.size(), max_bins - 1);
  Bins bins{.splits = BinSplits::subsets,
            .count = groups + 1,
            .of_level = std::vector(levels, static_cast<Bin>(groups)),
            .pools_rare_levels = true};
  for (const Entry entry : common) {
    const std::size_t distinct_means = rank_of(common.back()) + 1;
    bins.of_level[position_of(entry)] = static_cast<Bin>(rank_of(entry) * groups / distinct_means);
  }
  return bins;
}

Bins bin_levels(const Column& column, const Targets& targets, std::size_t max_bins, Bin* cells) {
  Bins bins;
  if (column.levels().size() > max_bins) {
    bins = group_levels(column, targets, max_bins);
  } else {
    bins.splits = column.type() == ColumnType::one_hot ? BinSplits::one_level : BinSplits::subsets;
    bins.count = column.levels().size();
    bins.of_level.resize(bins.count);
    std::iota(bins.of_level.begin(), bins.of_level.end(), Bin{0});
  }
  std::ranges::transform(column.codes(), cells, [&](Code code) {
    return code == missing_code ? static_cast<Bin>(bins.count) : bins.of_level[code];
  });
  return bins;
}

void copy_to_rows(const BinnedTable& table, std::size_t begin, std::size_t end) {
  const std::size_t stride = table.row_stride;
  Bin* const rows = table.by_row.data();
  std::fill(rows + begin * stride, rows + end * stride, Bin{0});
  for (std::size_t position = 0; position < table.columns.size(); ++position) {
    const Bin* const cells = table.column(position);
    for (std::size_t row = begin; row < end; ++row) rows[row * stride + position] = cells[row];
  }
}

}  // namespace

Column as_numeric(const Column& column) {
  return column.type() == ColumnType::timestamp ? Column::of_integers(column.integers()) : column;
}

double threshold_between(double low, double high) {
  const double middle = std::midpoint(low, high);
  return middle < high ? middle : low;
}

std::span<const Entry> sort_values(std::span<const double> values, Entry* room) {
  // The position replaces the key's last bits, since 64-bit keys sort several times faster than wider ones.
  const Entry low_bits = std::bit_ceil(values.size()) - 1;
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    room[count] = (sort_key(values[i]) & ~low_bits) | i;
    count += std::isnan(values[i]) ? 0 : 1;
  }
  hwy::VQSort(room, count, hwy::SortAscending{});
  Rank rank = 0;
  for (std::size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && (room[end] ^ room[begin]) <= low_bits) ++end;
    if (end == begin + 1) {
      room[begin] = entry_of(rank++, room[begin] & low_bits);
    } else {
      rank = rank_close_values({room + begin, room + end}, values, low_bits, rank);
    }
  }
  return {room, count};
}

Buffer<Rank> ranks_of(const Column& column) {
  const Buffer<Entry> room{column.size()};
  Buffer<Rank> ranks{column.size()};
  std::ranges::fill(ranks, missing_rank);
  for (const Entry entry : sort_values(as_numeric(column).numbers(), room.data())) {
    ranks[position_of(entry)] = rank_of(entry);
  }
  return ranks;
}

BinnedTable bin_table(const Table& table, const Rows& rows, const Targets& targets, std::size_t max_bins) {
  const std::size_t width = table.columns().size();
  const std::size_t count = targets.rows;
  const std::size_t stride = block_count(width, 8) * 8;
  BinnedTable binned{std::vector<Bins>(width), count, stride, Buffer<Bin>{width * count},
                     Buffer<Bin>{stride * count}};
  parallel_for(width, 8 * width * count, [&](std::size_t position) {
    const Column column = rows.empty() ? table[position] : table[position].take(rows);
    Bin* const cells = binned.by_column.data() + position * count;
    binned.columns[position] = has_levels(column.type())
                                   ? bin_levels(column, targets, max_bins, cells)
                                   : bin_numbers(as_numeric(column).numbers(), targets, max_bins, cells);
  });
  parallel_blocks(count, 1024, [&](std::size_t begin, std::size_t end) { copy_to_rows(binned, begin, end); });
  return binned;
}

}  // namespace cauce::trees
