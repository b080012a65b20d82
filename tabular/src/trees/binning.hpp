// Every tree is grown on the order of a column's values: on ranks, or on bins of neighbouring ranks.
#pragma once

#include <cauce/core/table.hpp>

#include "trees/targets.hpp"

namespace cauce::trees {

/// How many distinct values of the column are smaller.
using Rank = std::uint32_t;
inline constexpr Rank missing_rank = std::numeric_limits<Rank>::max();

/// The threshold that parts all numbers from missing cells.
inline constexpr double above_all = std::numeric_limits<double>::max();

constexpr bool has_levels(ColumnType type) {
  return type == ColumnType::category || type == ColumnType::one_hot;
}

/// The column, with timestamps as integers so that `numbers` reads them.
Column as_numeric(const Column& column);

/// A threshold that `low` is at most and `high` is above: halfway, unless they are too close for that.
double threshold_between(double low, double high);

/// A rank in the high half and a position in the low half, so that entries sort as integers.
using Entry = std::uint64_t;
constexpr Rank rank_of(Entry entry) { return static_cast<Rank>(entry >> 32); }
constexpr std::uint32_t position_of(Entry entry) { return static_cast<std::uint32_t>(entry); }

/// The values that are not missing, ascending, and equal ones by position. `room` has space for all values.
std::span<const Entry> sort_values(std::span<const double> values, Entry* room);

/// Keys that sort as a column's values do.
enum class Keying {
  exact,     ///< The ranks.
  coarse,    ///< The same, but beyond 65,535 distinct values neighbouring ranks share a key.
  by_value,  ///< Distinct keys below 2^31, whose gaps follow those of the values where they can.
};

/// A table as keys, and codes for its levels, row after row: a branch of a tree then reads only its own rows'
/// memory, which soon fits the cache. Each is stored plus one, so that a missing cell is 0.
struct KeyTable {
  KeyTable(const Table& table, Keying keying);

  std::size_t row_stride = 0;
  Buffer<std::uint16_t> narrow;  ///< Holds the keys if they all fit.
  Buffer<std::uint32_t> wide;    ///< Holds them otherwise.
  std::vector<char> is_merged;   ///< For each column, whether distinct values share keys.
};

using Bin = std::uint8_t;

/// The ways in which a column's bins may go left.
enum class BinSplits {
  ordered,    ///< All up to some bin.
  subsets,    ///< Any set of them.
  one_level,  ///< One alone.
};

/// How a column's cells fall into bins.
struct Bins {
  BinSplits splits = BinSplits::ordered;
  std::size_t count = 0;           ///< Not counting the bin for missing cells, which comes after these.
  std::vector<double> edges = {};  ///< For numbers, the threshold after each bin.
  std::vector<Bin> of_level = {};  ///< For levels, the bin of each.
  bool pools_rare_levels = false;  ///< The last bin holds rare levels, which go where new ones go.
};

/// A table as one byte a cell, held twice: histograms read whole rows, and partitions read one column.
struct BinnedTable {
  std::vector<Bins> columns;
  std::size_t rows = 0;
  std::size_t row_stride = 0;  ///< A multiple of 8.
  Buffer<Bin> by_column;
  Buffer<Bin> by_row;

  const Bin* column(std::size_t position) const { return by_column.data() + position * rows; }
};

/// Bins the table's rows at `rows`, or all of them if that is empty. `targets` are those rows'.
BinnedTable bin_table(const Table& table, const Rows& rows, const Targets& targets, std::size_t max_bins);

}  // namespace cauce::trees
