// The kernels of boosting: adding gradients up by bin, and finding the bin to cut after.
#pragma once

#include "trees/binning.hpp"

namespace cauce::trees {

/// A row's gradient, hessian and count, or their sums. They are integers, so sums are exact in any order: the
/// threads do not matter, and a child's histogram is its parent's less its sibling's.
struct alignas(16) Sums {
  std::int64_t gradient = 0;
  std::int64_t hessian_and_count = 0;

  Sums& operator+=(const Sums& other) {
    gradient += other.gradient;
    hessian_and_count += other.hessian_and_count;
    return *this;
  }
  Sums operator-(const Sums& other) const {
    return {gradient - other.gradient, hessian_and_count - other.hessian_and_count};
  }
};

/// What the integers stand for.
struct Quanta {
  double gradient;
  double hessian;
  int count_bits;  ///< The count has this many low bits.

  /// The finest quanta for `rows` whose gradients' sizes and hessians add up to no more than these bounds.
  static Quanta fitting(std::size_t rows, double gradient_bound, double hessian_bound);

  std::size_t rows_in(const Sums& sums) const { return sums.hessian_and_count & ((1LL << count_bits) - 1); }
  double hessian_in(const Sums& sums) const {
    return static_cast<double>(sums.hessian_and_count >> count_bits);
  }
};

/// A histogram has this many sums for each column. The spare ones keep columns out of each other's cache
/// sets.
inline constexpr std::size_t sums_per_column = 264;

/// Adds `rows` to the histogram's columns from `first` to `last`.
void add_rows(const BinnedTable& table, const Sums* gradients, std::span<const std::uint32_t> rows,
              std::size_t first, std::size_t last, Sums* histogram);

/// Adds or subtracts `count` sums of one column, and up to 3 more.
void add_sums(Sums* sums, const Sums* others, std::size_t count);
void subtract_sums(Sums* sums, const Sums* others, std::size_t count);

/// The values that a node and all below it may take.
struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool is_open() const { return low == Bounds{}.low && high == Bounds{}.high; }
  double clamp(double value) const { return std::clamp(value, low, high); }
  /// Those of a child, when the children's values are `left` and `right` and must run in `direction`.
  Bounds of_child(std::size_t side, int direction, double left, double right) const;
};

/// What a node's splits must keep to, in quanta.
struct SplitLimits {
  Sums total;
  Quanta quanta;
  std::size_t min_rows;
  double min_hessian;
  double l2;
  double level_smoothing;  ///< Added to the hessian of each level of a category when they are put in order.
  Bounds bounds;

  /// The value that lowers the loss of rows with these sums most.
  double value_of(const Sums& sums) const {
    return bounds.clamp(-static_cast<double>(sums.gradient) / (quanta.hessian_in(sums) + l2));
  }
  /// Twice the loss that this value removes.
  double score_of(const Sums& sums) const {
    const double value = value_of(sums);
    return -value * (2 * static_cast<double>(sums.gradient) + value * (quanta.hessian_in(sums) + l2));
  }
};

/// Bins to cut after.
struct BinScan {
  std::span<const Sums> bins;  ///< It is read in whole vectors, so up to 7 past its end.
  Sums always_left = {};
  bool alone = false;  ///< A bin goes left without those before it.
  int direction = 0;   ///< 1 if the left value may not be above the right one; -1 for the reverse.
};

struct BinCut {
  double score;  ///< Of both sides; minus infinity if no cut keeps to the limits.
  std::size_t bin;
};

/// The first cut of the highest score.
BinCut best_bin(const BinScan& scan, const SplitLimits& limits);

}  // namespace cauce::trees
