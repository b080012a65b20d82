#include "trees/bin_split.hpp"

#include <array>

namespace cauce::trees {
namespace {

BinSplit split_in_order(const Bins& bins, const Sums* sums, const SplitLimits& limits, int direction) {
  const Sums& missing = sums[bins.count];
  BinCut cut = best_bin({.bins = {sums, bins.count}, .direction = direction}, limits);
  bool missing_left = false;
  if (missing.hessian_and_count != 0) {
    const BinCut other =
        best_bin({.bins = {sums, bins.count}, .always_left = missing, .direction = direction}, limits);
    missing_left = other.score > cut.score;
    if (missing_left) cut = other;
  }
  BinSplit split{.score = cut.score, .last_bin = cut.bin};
  split.left_bins = ~(~split.left_bins << (cut.bin + 1));
  split.left_bins[bins.count] = missing_left;
  return split;
}

BinSplit split_off_one(const Bins& bins, const Sums* sums, const SplitLimits& limits) {
  const BinCut cut = best_bin({.bins = {sums, bins.count}, .alone = true}, limits);
  return {.score = cut.score, .left_bins = std::bitset<256>{1} << cut.bin};
}

/// Orders the levels by their smoothed gradients, and sends up to half of them left from either end. Levels
/// with little support stay on the right. scikit-learn and LightGBM do the same.
BinSplit split_levels(const Bins& bins, const Sums* sums, const SplitLimits& limits) {
  constexpr double least_support = 10 - 1e-9;  // Rounding must not turn away a level of just 10 rows.
  const Quanta& quanta = limits.quanta;
  const double least_hessian = least_support * quanta.hessian_in(limits.total) / quanta.rows_in(limits.total);
  std::array<double, sums_per_column> means;
  for (std::size_t bin = 0; bin <= bins.count; ++bin) {
    const double hessian = quanta.hessian_in(sums[bin]);
    means[bin] =
        hessian >= least_hessian ? sums[bin].gradient / (hessian + limits.level_smoothing) : missing_number;
  }
  if (bins.pools_rare_levels) means[bins.count - 1] = missing_number;
  std::array<Entry, sums_per_column> room;
  const std::span<const Entry> sorted = sort_values({means.data(), bins.count + 1}, room.data());

  if (sorted.size() < 2) return {};

  BinSplit split;
  std::array<Sums, sums_per_column / 2 + 8> ordered;
  for (const std::size_t from_end : {0, 1}) {
    const auto bin_at = [&](std::size_t i) {
      return position_of(sorted[from_end == 1 ? sorted.size() - 1 - i : i]);
    };
    const std::size_t count = (sorted.size() + 1) / 2 - from_end;
    for (std::size_t i = 0; i < count; ++i) ordered[i] = sums[bin_at(i)];
    const BinCut cut = best_bin({.bins = {ordered.data(), count}}, limits);
    if (cut.score <= split.score) continue;
    split = {.score = cut.score};
    for (std::size_t i = 0; i <= cut.bin; ++i) split.left_bins.set(bin_at(i));
  }
  return split;
}

}  // namespace

BinSplit best_split(const Bins& bins, const Sums* sums, const SplitLimits& limits, int direction) {
  switch (bins.splits) {
    case BinSplits::ordered:
      return split_in_order(bins, sums, limits, direction);
    case BinSplits::one_level:
      return split_off_one(bins, sums, limits);
    default:
      return split_levels(bins, sums, limits);
  }
}

}  // namespace cauce::trees
