// The kernel behind every split of a decision tree: given a key for each row, the best place to cut them.
#pragma once

#include "trees/binning.hpp"
#include "trees/node_rows.hpp"

namespace cauce::trees {

inline constexpr double no_score = -std::numeric_limits<double>::infinity();

/// Which cuts are tried.
enum class Cuts {
  every,    ///< After each distinct key.
  coarse,   ///< The same in a small node. In a large one, at up to 256 evenly spaced keys.
  drawn,    ///< One, at a given share of the way from the lowest key to the highest.
  one_key,  ///< Each key against all the others.
};

struct Cut {
  double score = no_score;
  Rank key = 0;  ///< The highest key that goes left.
  bool missing_left = false;
  bool saw_missing = false;
};

/// A column's keys for the rows of a node, and how to cut them.
struct KeySearch {
  /// Room for this many more keys must follow them.
  static constexpr std::size_t padding = 16;

  Rank* keys;  ///< Aligned to 64 bytes; each below 2^31, or `missing_rank`.
  Cuts cuts;
  double drawn_share;
  std::size_t min_rows;  ///< On each side.
};

/// The memory that the kernel works in.
struct CutRoom {
  /// Rows are added up in items, this many at a time. Those with a missing key have the item after these.
  static constexpr std::size_t items_per_scan = 256;
  static constexpr std::size_t plane_size = items_per_scan + 8;

  CutRoom(std::size_t rows, std::size_t planes);

  Buffer<std::uint32_t> items;
  Buffer<std::uint64_t> wide_keys;
  Buffer<double> sums;     ///< Plane after plane; all 0 between calls.
  Buffer<double> carries;  ///< What earlier items add up to, for each side that missing keys may take.
  Buffer<std::uint32_t> rows_up_to;
};

/// The first cut of the highest score. If that score is not above `to_beat`, the cut has no score.
Cut best_cut(const NodeRows& node, const KeySearch& search, CutRoom& room, double to_beat);

/// The rows on each side of a cut that are nearest to it.
struct Neighbours {
  std::size_t low;   ///< The position of the first row with the cut's key.
  std::size_t high;  ///< That of the first with the next higher key, or the number of rows if there is none.
  bool are_alone;    ///< No other row has either key.
};

Neighbours rows_around(Rank* keys, std::size_t count, Rank key);

}  // namespace cauce::trees
