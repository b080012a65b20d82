#include "value_range.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "value_range.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

ValueRange widened(ValueRange range, std::span<const double> values) {
  const hn::ScalableTag<double> d;
  auto least = hn::Set(d, range.least);
  auto greatest = hn::Set(d, range.greatest);
  // No comparison with NaN holds, so missing cells change nothing.
  const auto take_in = [&](auto cells) HWY_ATTR {
    least = hn::IfThenElse(hn::Lt(cells, least), cells, least);
    greatest = hn::IfThenElse(hn::Gt(cells, greatest), cells, greatest);
  };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) take_in(hn::LoadU(d, values.data() + i));
  if (i < values.size()) take_in(hn::LoadNOr(hn::NaN(d), d, values.data() + i, values.size() - i));
  return {hn::ReduceMin(d, least), hn::ReduceMax(d, greatest)};
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(widened);

ValueRange range_of(const Column& column) {
  std::array<double, 2048> scratch;
  ValueRange range;
  for (std::size_t begin = 0; begin < column.size(); begin += scratch.size()) {
    const std::size_t count = std::min(scratch.size(), column.size() - begin);
    range = HWY_DYNAMIC_DISPATCH(widened)(range, column.numbers(begin, std::span{scratch}.first(count)));
  }
  return range;
}

}  // namespace cauce
#endif
