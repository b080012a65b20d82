#include "trees/histogram.hpp"

#include <array>
#include <cmath>
#include <utility>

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

/// Adds rows to a fixed number of columns, so that the loop over them unrolls.
template <std::size_t columns>
void add_to_columns(const Bin* bins, std::size_t stride, const Sums* gradients,
                    std::span<const std::uint32_t> rows, Sums* histogram) {
  constexpr std::size_t rows_ahead = 16;
  const hn::Full128<std::int64_t> pair;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t later = rows[std::min(i + rows_ahead, rows.size() - 1)];
    hwy::Prefetch(bins + later * stride);
    hwy::Prefetch(gradients + later);
    const auto own = hn::Load(pair, integers(gradients + rows[i]));
    const Bin* const cells = bins + rows[i] * stride;
    HWY_UNROLL(32)
    for (std::size_t column = 0; column < columns; ++column) {
      std::int64_t* const sums = integers(histogram + column * sums_per_column + cells[column]);
      hn::Store(hn::Add(hn::Load(pair, sums), own), pair, sums);
    }
  }
}

constexpr std::size_t most_columns_at_once = 16;

template <std::size_t... fewer>
constexpr auto column_loops(std::index_sequence<fewer...> /*counts*/) {
  return std::array{add_to_columns<fewer + 1>...};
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

void fill_histogram(const BinnedTable& table, const Sums* gradients, std::span<const std::uint32_t> rows,
                    std::size_t first, std::size_t last, Sums* histogram) {
  // A tile's cells stay in the second cache while it is added to each group of columns in turn.
  constexpr std::size_t rows_per_tile = 4096;
  constexpr auto loops = column_loops(std::make_index_sequence<most_columns_at_once>{});
  for (std::size_t begin = 0; begin < rows.size(); begin += rows_per_tile) {
    const auto tile = rows.subspan(begin, std::min(rows_per_tile, rows.size() - begin));
    for (std::size_t column = first; column < last; column += most_columns_at_once) {
      loops[std::min(most_columns_at_once, last - column) - 1](table.by_row.data() + column, table.row_stride,
                                                               gradients, tile,
                                                               histogram + column * sums_per_column);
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

Quanta Quanta::fitting(std::size_t rows, double gradient_bound, double hessian_bound) {
  // A bound is under twice its unit, which leaves a bit for the rounding of each row and one for the sign.
  const int count_bits = std::bit_width(rows);
  constexpr double smallest_bound = 0x1p-900;
  return {std::ldexp(unit_for(std::max(gradient_bound, smallest_bound)), -61),
          std::ldexp(unit_for(hessian_bound), count_bits - 61), count_bits};
}

Bounds Bounds::of_child(std::size_t side, int direction, double left, double right) const {
  if (direction == 0) return *this;
  const double middle = clamp(left / 2 + right / 2);
  return (direction > 0) == (side == 0) ? Bounds{low, middle} : Bounds{middle, high};
}

void add_rows(const BinnedTable& table, const Sums* gradients, std::span<const std::uint32_t> rows,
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
