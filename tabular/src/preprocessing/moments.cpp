#include <algorithm>
#include <array>
#include <cmath>

#include "column_statistics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocessing/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The moments of `(values - origin) * factor`, but the range of `values` themselves.
Moments block_moments(std::span<const double> values, const double* weights, double origin, double factor) {
  const hn::ScalableTag<double> d;
  const auto for_each = [&](auto visit) HWY_ATTR {
    const auto step = [&](std::size_t i, auto load) HWY_ATTR {
      const auto cells = load(hn::Set(d, missing_number), values.data() + i);
      const auto present = hn::Eq(cells, cells);
      const auto weight = weights == nullptr ? hn::Set(d, 1) : load(hn::Zero(d), weights + i);
      const auto shifted = hn::MulSub(cells, hn::Set(d, factor), hn::Set(d, origin * factor));
      visit(hn::IfThenElse(present, cells, hn::Set(d, origin)), hn::IfThenElseZero(present, shifted),
            hn::IfThenElseZero(present, weight));
    };
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
      step(i, [&](auto, const double* from) HWY_ATTR { return hn::LoadU(d, from); });
    }
    step(i, [&](auto rest, const double* from)
                HWY_ATTR { return hn::LoadNOr(rest, d, from, values.size() - i); });
  };

  auto total = hn::Zero(d);
  auto sum = hn::Zero(d);
  auto lowest = hn::Set(d, origin);
  auto highest = lowest;
  for_each([&](auto cells, auto shifted, auto weight) HWY_ATTR {
    total = hn::Add(total, weight);
    sum = hn::MulAdd(shifted, weight, sum);
    lowest = hn::Min(lowest, cells);
    highest = hn::Max(highest, cells);
  });
  const double weight_here = hn::ReduceSum(d, total);
  if (weight_here == 0) return {};
  const double mean = hn::ReduceSum(d, sum) / weight_here;

  auto squares = hn::Zero(d);
  for_each([&](auto, auto shifted, auto weight) HWY_ATTR {
    const auto distance = hn::Sub(shifted, hn::Set(d, mean));
    squares = hn::MulAdd(hn::Mul(distance, weight), distance, squares);
  });
  return {weight_here, mean, std::sqrt(hn::ReduceSum(d, squares) / weight_here), hn::ReduceMin(d, lowest),
          hn::ReduceMax(d, highest)};
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(block_moments);

namespace {

/// Chan's rule for the moments of two sets together.
Moments merged(const Moments& a, const Moments& b) {
  if (a.weight == 0 || b.weight == 0) return a.weight == 0 ? b : a;
  const double weight = a.weight + b.weight;
  const double share = b.weight / weight;
  const double gap = b.mean - a.mean;
  const double variance = (1 - share) * a.deviation * a.deviation + share * b.deviation * b.deviation +
                          share * (1 - share) * gap * gap;
  return {weight, a.mean + share * gap, std::sqrt(variance), std::min(a.lowest, b.lowest),
          std::max(a.highest, b.highest)};
}

/// Measures from `origin`, one of the values, so that a large offset costs no digits.
Moments scaled_moments(const Column& column, std::span<const double> weights, double origin, double factor) {
  std::array<double, 2048> scratch;
  Moments all;
  for (std::size_t begin = 0; begin < column.size(); begin += scratch.size()) {
    const auto values =
        column.numbers(begin, std::span{scratch}.first(std::min(scratch.size(), column.size() - begin)));
    all = merged(all, HWY_DYNAMIC_DISPATCH(block_moments)(values, weights.empty() ? nullptr : &weights[begin],
                                                          origin, factor));
  }
  all.mean = (origin * factor + all.mean) / factor;
  all.deviation /= factor;
  return all;
}

}  // namespace

Moments moments_of(const Column& column, std::span<const double> weights) {
  std::size_t first = 0;
  while (first < column.size() && column.is_missing(first)) ++first;
  if (first == column.size()) return {};
  double cell = 0;
  const double origin = column.numbers(first, {&cell, 1})[0];

  const Moments moments = scaled_moments(column, weights, origin, 1);
  // Squares of very large or very small values leave the range of a double, so those are scaled first.
  const int exponent = moments.magnitude() == 0 ? 0 : std::max(std::ilogb(moments.magnitude()), -1000);
  return std::abs(exponent) < 300 ? moments
                                  : scaled_moments(column, weights, origin, std::ldexp(1, -exponent));
}

}  // namespace cauce
#endif
