// The best split that one column's histogram offers a node of a boosted tree.
#pragma once

#include <bitset>

#include "trees/histogram.hpp"

namespace cauce::trees {

struct BinSplit {
  double score = -std::numeric_limits<double>::infinity();
  std::uint32_t column = 0;
  std::bitset<256> left_bins = {};  ///< The bin for missing cells among them.
  std::size_t last_bin = 0;         ///< For numbers, the highest bin on the left.
};

/// `sums` is the column's part of the histogram, and `direction` as in BinScan.
BinSplit best_split(const Bins& bins, const Sums* sums, const SplitLimits& limits, int direction);

}  // namespace cauce::trees
