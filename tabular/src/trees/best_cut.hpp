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
  one_key,  ///< Each key against all the others.
};

struct Cut {
  double score = no_score;
  Rank key = 0;  ///< The highest key that goes left.
  bool missing_left = false;
  bool saw_missing = false;
};

/// The memory that the kernel works in. Its user writes the rows' keys, or `missing_rank`, to `keys`.
struct CutRoom {
  /// Rows are added up in items, this many at a time. Those with a missing key have the item after these.
  static constexpr std::size_t items_per_scan = 256;
  static constexpr std::size_t plane_size = items_per_scan + 8;

  CutRoom(std::size_t rows, std::size_t planes);

  Buffer<Rank> keys;
  Buffer<std::uint32_t> items;
  Buffer<std::uint64_t> wide_keys;
  Buffer<double> sums;     ///< Plane after plane; all 0 between calls.
  Buffer<double> carries;  ///< What earlier items add up to, for each side that missing keys may take.
  Buffer<std::uint32_t> rows_up_to;
};

/// The first cut of the highest score that leaves `min_rows` on each side. If that score is not above
/// `to_beat`, the cut has no score.
Cut best_cut(const NodeRows& node, CutRoom& room, Cuts cuts, std::size_t min_rows, double to_beat);

/// The position of a row with this key, and of one with the next higher key, or `count` if there is none.
std::pair<std::size_t, std::size_t> rows_around(CutRoom& room, std::size_t count, Rank key);

}  // namespace cauce::trees
