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

  /// Those that pack rows whose gradient's size and hessian are at most these.
  static Quanta packing(std::size_t rows, double gradient_bound, double hessian_bound);

  std::size_t rows_in(const Sums& sums) const { return sums.hessian_and_count & ((1LL << count_bits) - 1); }
  double hessian_in(const Sums& sums) const {
    return static_cast<double>(sums.hessian_and_count >> count_bits);
  }
};

/// A row's gradient, hessian and count in one word, so that one addition serves all three. Each field has
/// room for the sum of `most_rows` rows.
struct Packing {
  static constexpr int count_bits = 11;
  static constexpr int value_bits = 15;
  static constexpr int gradient_shift = 2 * count_bits + value_bits;
  static constexpr std::size_t most_rows = (1 << count_bits) - 1;
};

/// Each row's share of the sums: packed where that is fine enough, and otherwise whole.
struct Gradients {
  Quanta quanta;
  const std::int64_t* packed = nullptr;
  const Sums* whole = nullptr;

  Sums operator[](std::size_t row) const {
    if (packed == nullptr) return whole[row];
    const std::int64_t low = packed[row] & ((1LL << Packing::gradient_shift) - 1);
    return {packed[row] >> Packing::gradient_shift, (low >> Packing::count_bits << quanta.count_bits) + 1};
  }
};

/// A histogram has this many sums for each column. The spare ones keep columns out of each other's cache
/// sets.
inline constexpr std::size_t sums_per_column = 264;

/// Adds `rows` to the histogram's columns from `first` to `last`.
void add_rows(const BinnedTable& table, const Gradients& gradients, std::span<const std::uint32_t> rows,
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
