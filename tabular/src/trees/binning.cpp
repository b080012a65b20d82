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

/// Copies columns of `rows` cells into rows that are `stride` apart.
template <class T>
void transpose(const T* by_column, std::size_t rows, std::size_t columns, T* by_row, std::size_t stride) {
  parallel_blocks(rows, 16384, [=](std::size_t begin, std::size_t end) {
    constexpr std::size_t rows_per_tile = 128;
    const T* const from = by_column;
    T* const to = by_row;
    const std::size_t step = stride;
    for (; begin < end; begin += rows_per_tile) {
      const std::size_t tile_end = std::min(end, begin + rows_per_tile);
      for (std::size_t column = 0; column < columns; ++column) {
        const T* const cells = from + column * rows;
        for (std::size_t row = begin; row < tile_end; ++row) to[row * step + column] = cells[row];
      }
    }
  });
}

constexpr std::size_t most_narrow_keys = std::numeric_limits<std::uint16_t>::max();

/// Writes the keys of a column without levels, each plus one. Returns whether any had to be merged.
template <class Key>
bool write_keys(const Column& column, Keying keying, Key* keys) {
  const Array<double> values = as_numeric(column).numbers();
  const Buffer<Entry> room{values.size()};
  const std::span<const Entry> sorted = sort_values(values, room.data());
  if (sorted.size() < values.size()) std::fill_n(keys, values.size(), 0);
  if (sorted.empty()) return false;
  if (keying != Keying::by_value) {
    const double squeeze = std::min(1.0, std::numeric_limits<Key>::max() / (rank_of(sorted.back()) + 1.0));
    for (const Entry entry : sorted)
      keys[position_of(entry)] = static_cast<Key>(rank_of(entry) * squeeze) + 1;
    return squeeze < 1;
  }
  const double low = values[position_of(sorted.front())];
  const double high = values[position_of(sorted.back())];
  const double scale = 1 / unit_for(std::max(-low, high));
  const double range = std::max(high * scale - low * scale, std::numeric_limits<double>::min());
  for (const Entry entry : sorted) {
    const double share = (values[position_of(entry)] * scale - low * scale) / range;
    keys[position_of(entry)] = rank_of(entry) + static_cast<Rank>(share * 0x1p30) + 1;
  }
  return false;
}

template <class Key>
Buffer<Key> key_rows(const Table& table, Keying keying, KeyTable& described) {
  const std::size_t width = table.columns().size();
  const std::size_t rows = table.rows();
  // No row takes a cache line more than it must.
  constexpr std::size_t keys_per_line = 64 / sizeof(Key);
  const std::size_t stride = described.row_stride =
      std::min(std::bit_ceil(width), block_count(width, keys_per_line) * keys_per_line);
  const std::size_t group = std::min(width, std::max(keys_per_line / 2, thread_count()));
  const Buffer<Key> by_column{group * rows};
  Buffer<Key> by_row{stride * rows};
  for (std::size_t first = 0; first < width; first += group) {
    const std::size_t count = std::min(group, width - first);
    parallel_for(count, 16 * count * rows, [&](std::size_t i) {
      Key* const keys = &by_column[i * rows];
      if (const Column& column = table[first + i]; has_levels(column.type())) {
        std::ranges::transform(column.codes(), keys, [](Code code) { return static_cast<Key>(code + 1); });
      } else {
        described.is_merged[first + i] = write_keys(column, keying, keys);
      }
    });
    transpose(by_column.data(), rows, count, by_row.data() + first, stride);
  }
  return by_row;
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

KeyTable::KeyTable(const Table& table, Keying keying) : is_merged(table.columns().size()) {
  const auto has_many_levels = [](const NamedColumn& named) {
    return named.column.levels().size() > most_narrow_keys;
  };
  const bool fit = keying == Keying::coarse || (keying == Keying::exact && table.rows() <= most_narrow_keys);
  if (fit && std::ranges::none_of(table.columns(), has_many_levels)) {
    narrow = key_rows<std::uint16_t>(table, keying, *this);
  } else {
    wide = key_rows<std::uint32_t>(table, keying, *this);
  }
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
  transpose(binned.by_column.data(), count, width, binned.by_row.data(), stride);
  return binned;
}

}  // namespace cauce::trees
