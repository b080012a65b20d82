#include "trees/histogram.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/histogram.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace {

using Integers = hn::RebindToSigned<Doubles>;

HWY_INLINE const std::int64_t* integers(const Sums* sums) {
  return reinterpret_cast<const std::int64_t*>(sums);
}
HWY_INLINE std::int64_t* integers(Sums* sums) { return reinterpret_cast<std::int64_t*>(sums); }

HWY_INLINE void add_to(std::int64_t* cell, std::int64_t own) { *cell += own; }

HWY_INLINE void add_to(Sums* cell, hn::Vec128<std::int64_t> own) {
  const hn::Full128<std::int64_t> pair;
  hn::Store(hn::Add(hn::Load(pair, integers(cell)), own), pair, integers(cell));
}

HWY_INLINE std::int64_t read(const std::int64_t* packed) { return *packed; }
HWY_INLINE auto read(const Sums* whole) { return hn::Load(hn::Full128<std::int64_t>{}, integers(whole)); }

constexpr std::size_t most_columns_at_once = 32;

/// Adds rows to up to `most_columns_at_once` columns. Each turn of the unrolled loop may be the last, which
/// is the same for all rows and so costs no misprediction.
template <class Cell>
HWY_NOINLINE void add_to_columns(const Bin* bins, std::size_t stride, std::size_t columns,
                                 const Cell* gradients, std::span<const std::uint32_t> rows,
                                 Cell* histogram) {
  constexpr std::size_t rows_ahead = 24;
  constexpr std::size_t columns_per_turn = 2;
  const std::size_t last = rows.size() - 1;
  for (std::size_t i = 0; i <= last; ++i) {
    const std::size_t later = rows[std::min(i + rows_ahead, last)];
    hwy::Prefetch(bins + later * stride);
    hwy::Prefetch(gradients + later);
    const auto own = read(gradients + rows[i]);
    const Bin* const cells = bins + rows[i] * stride;
    if (columns % 2 == 1) add_to(histogram + (columns - 1) * sums_per_column + cells[columns - 1], own);
    HWY_UNROLL(16)
    for (std::size_t column = 0; column < most_columns_at_once; column += columns_per_turn) {
      if (column + 1 >= columns) break;
      add_to(histogram + column * sums_per_column + cells[column], own);
      add_to(histogram + (column + 1) * sums_per_column + cells[column + 1], own);
    }
  }
}

/// Adds `count` packed sums to whole ones, and sets them to 0.
void unpack(std::int64_t* packed, std::size_t count, int count_bits, Sums* sums) {
  const Integers d;
  const auto low_bits = [d](int bits) HWY_ATTR { return hn::Set(d, (std::int64_t{1} << bits) - 1); };
  for (std::size_t i = 0; i < count; i += lanes) {
    const auto words = hn::Load(d, packed + i);
    hn::Store(hn::Zero(d), d, packed + i);
    const auto hessians =
        hn::ShiftRight<Packing::count_bits>(hn::And(words, low_bits(Packing::gradient_shift)));
    const auto with_counts =
        hn::Add(hn::ShiftLeftSame(hessians, count_bits), hn::And(words, low_bits(Packing::count_bits)));
    HWY_ALIGN std::int64_t pairs[2 * lanes];
    hn::StoreInterleaved2(hn::ShiftRight<Packing::gradient_shift>(words), with_counts, d, pairs);
    for (const std::size_t half : {std::size_t{0}, lanes}) {
      std::int64_t* const to = integers(sums + i) + half;
      hn::StoreU(hn::Add(hn::LoadU(d, to), hn::Load(d, pairs + half)), d, to);
    }
  }
}

/// One side of a vector of cuts.
struct Side {
  Numbers gradient;
  Numbers curvature;  ///< The hessian with the penalty.
  hn::Mask<Doubles> is_allowed;
};

HWY_INLINE Side side_of(hn::Vec<Integers> gradient, hn::Vec<Integers> hessian_and_count,
                        const SplitLimits& limits) {
  const Doubles d;
  const Integers integer;
  const int bits = limits.quanta.count_bits;
  const auto hessian = hn::ConvertTo(d, hn::ShiftRightSame(hessian_and_count, bits));
  const auto rows = hn::And(hessian_and_count, hn::Set(integer, (std::int64_t{1} << bits) - 1));
  const auto has_rows = hn::Gt(rows, hn::Set(integer, static_cast<std::int64_t>(limits.min_rows) - 1));
  return {hn::ConvertTo(d, gradient), hn::Add(hessian, hn::Set(d, limits.l2)),
          hn::And(hn::RebindMask(d, has_rows), hn::Ge(hessian, hn::Set(d, limits.min_hessian)))};
}

HWY_INLINE Numbers bounded_value(const Side& side, const Bounds& bounds) {
  const Doubles d;
  return hn::Clamp(hn::Neg(hn::Div(side.gradient, side.curvature)), hn::Set(d, bounds.low),
                   hn::Set(d, bounds.high));
}

HWY_INLINE Numbers loss_change(const Side& side, Numbers value) {
  return hn::Mul(value, hn::Add(hn::Add(side.gradient, side.gradient), hn::Mul(value, side.curvature)));
}

template <bool is_constrained>
BinCut scan_bins(const BinScan scan, const SplitLimits limits) {
  const Doubles d;
  const Integers integer;
  auto gradients_before = hn::Set(integer, scan.always_left.gradient);
  auto hessians_before = hn::Set(integer, scan.always_left.hessian_and_count);
  Highest highest;
  for (std::size_t bin = 0; bin < scan.bins.size(); bin += lanes) {
    hn::Vec<Integers> gradients;
    hn::Vec<Integers> hessians;
    hn::LoadInterleaved2(integer, integers(scan.bins.data() + bin), gradients, hessians);
    if (!scan.alone) {
      gradients = hn::Add(running_sums(integer, gradients), gradients_before);
      hessians = hn::Add(running_sums(integer, hessians), hessians_before);
      gradients_before = last_lane(gradients);
      hessians_before = last_lane(hessians);
    }
    const Side left = side_of(gradients, hessians, limits);
    const Side right = side_of(hn::Sub(hn::Set(integer, limits.total.gradient), gradients),
                               hn::Sub(hn::Set(integer, limits.total.hessian_and_count), hessians), limits);
    const auto is_a_bin = hn::Lt(highest.next(), hn::Set(d, static_cast<int>(scan.bins.size())));
    const auto is_allowed = hn::And(is_a_bin, hn::And(left.is_allowed, right.is_allowed));
    if constexpr (is_constrained) {
      const Numbers left_value = bounded_value(left, limits.bounds);
      const Numbers right_value = bounded_value(right, limits.bounds);
      const Numbers rise = hn::Mul(hn::Sub(right_value, left_value), hn::Set(d, scan.direction));
      highest.offer(hn::Neg(hn::Add(loss_change(left, left_value), loss_change(right, right_value))),
                    hn::And(is_allowed, hn::Ge(rise, hn::Zero(d))));
    } else {
      const Numbers both = hn::Add(hn::Mul(hn::Mul(left.gradient, left.gradient), right.curvature),
                                   hn::Mul(hn::Mul(right.gradient, right.gradient), left.curvature));
      highest.offer(hn::Div(both, hn::Mul(left.curvature, right.curvature)), is_allowed);
    }
  }
  return {highest.score(), highest.position()};
}

}  // namespace

void fill_histogram(const BinnedTable& table, const Gradients& gradients, std::span<const std::uint32_t> rows,
                    std::size_t first, std::size_t last, Sums* histogram) {
  HWY_ALIGN std::int64_t packed[most_columns_at_once * sums_per_column];
  if (gradients.packed != nullptr)
    std::fill_n(packed, std::min(most_columns_at_once, last - first) * sums_per_column, 0);
  for (std::size_t column = first; column < last; column += most_columns_at_once) {
    const std::size_t count = std::min(most_columns_at_once, last - column);
    const Bin* const bins = table.by_row.data() + column;
    Sums* const sums = histogram + column * sums_per_column;
    for (std::size_t begin = 0; begin < rows.size(); begin += Packing::most_rows) {
      const auto tile = rows.subspan(begin, std::min(Packing::most_rows, rows.size() - begin));
      if (gradients.packed == nullptr) {
        add_to_columns(bins, table.row_stride, count, gradients.whole, tile, sums);
        continue;
      }
      add_to_columns(bins, table.row_stride, count, gradients.packed, tile, packed);
      for (std::size_t i = 0; i < count; ++i) {
        unpack(packed + i * sums_per_column, table.columns[column + i].count + 1, gradients.quanta.count_bits,
               sums + i * sums_per_column);
      }
    }
  }
}

void combine_sums(Sums* sums, const Sums* others, std::size_t count, bool subtracts) {
  const Integers d;
  for (std::size_t i = 0; i < 2 * count; i += lanes) {
    const auto own = hn::Load(d, integers(sums) + i);
    const auto other = hn::Load(d, integers(others) + i);
    hn::Store(subtracts ? hn::Sub(own, other) : hn::Add(own, other), d, integers(sums) + i);
  }
}

BinCut search_bins(const BinScan& scan, const SplitLimits& limits) {
  return scan.direction == 0 && limits.bounds.is_open() ? scan_bins<false>(scan, limits)
                                                        : scan_bins<true>(scan, limits);
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(fill_histogram);
HWY_EXPORT(combine_sums);
HWY_EXPORT(search_bins);

constexpr double smallest_bound = 0x1p-900;

Quanta Quanta::fitting(std::size_t rows, double gradient_bound, double hessian_bound) {
  // A bound is under twice its unit, which leaves a bit for the rounding of each row and one for the sign.
  const int count_bits = std::bit_width(rows);

  return {std::ldexp(unit_for(std::max(gradient_bound, smallest_bound)), -61),
          std::ldexp(unit_for(hessian_bound), count_bits - 61), count_bits};
}

Quanta Quanta::packing(std::size_t rows, double gradient_bound, double hessian_bound) {
  return {std::ldexp(std::max(gradient_bound, smallest_bound), -Packing::value_bits),
          std::ldexp(hessian_bound, -Packing::value_bits), static_cast<int>(std::bit_width(rows))};
}

Bounds Bounds::of_child(std::size_t side, int direction, double left, double right) const {
  if (direction == 0) return *this;
  const double middle = clamp(left / 2 + right / 2);
  return (direction > 0) == (side == 0) ? Bounds{low, middle} : Bounds{middle, high};
}

void add_rows(const BinnedTable& table, const Gradients& gradients, std::span<const std::uint32_t> rows,
              std::size_t first, std::size_t last, Sums* histogram) {
  HWY_DYNAMIC_DISPATCH(fill_histogram)(table, gradients, rows, first, last, histogram);
}

void add_sums(Sums* sums, const Sums* others, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(combine_sums)(sums, others, count, false);
}

void subtract_sums(Sums* sums, const Sums* others, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(combine_sums)(sums, others, count, true);
}

BinCut best_bin(const BinScan& scan, const SplitLimits& limits) {
  return HWY_DYNAMIC_DISPATCH(search_bins)(scan, limits);
}

}  // namespace cauce::trees
#endif
