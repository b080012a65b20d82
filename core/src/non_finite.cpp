#include "non_finite.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "non_finite.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
NonFiniteCounts count_lanes(std::span<const T> values) {
  const hn::ScalableTag<T> d;
  NonFiniteCounts counts;
  const auto tally = [&](auto cells) HWY_ATTR {
    counts.nans += hn::CountTrue(d, hn::IsNaN(cells));
    counts.infinities += hn::CountTrue(d, hn::IsInf(cells));
  };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) tally(hn::LoadU(d, values.data() + i));
  if (i < values.size()) tally(hn::LoadN(d, values.data() + i, values.size() - i));
  return counts;
}

NonFiniteCounts count_doubles(std::span<const double> values) { return count_lanes(values); }
NonFiniteCounts count_floats(std::span<const float> values) { return count_lanes(values); }

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(count_doubles);
HWY_EXPORT(count_floats);

NonFiniteCounts count_non_finite(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(count_doubles)(values);
}

NonFiniteCounts count_non_finite(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(count_floats)(values);
}

}  // namespace cauce
#endif
