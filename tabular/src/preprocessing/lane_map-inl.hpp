// Applies a function of vectors to every cell of a numeric column. Highway includes this once for each
// target.
#if defined(CAUCE_LANE_MAP_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_LANE_MAP_INL_HPP
#undef CAUCE_LANE_MAP_INL_HPP
#else
#define CAUCE_LANE_MAP_INL_HPP
#endif

#include <hwy/highway.h>
#include <cauce/core/column.hpp>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;

template <class Change>
Column map_lanes(const Column& column, Change change) {
  constexpr std::size_t block =
      2048;  // Cells that need converting are still in the cache when they are changed.
  const Doubles d;
  Buffer<double> changed{column.size()};
  for (std::size_t begin = 0; begin < changed.size(); begin += block) {
    const std::span<double> out = changed.span(begin, std::min(block, changed.size() - begin));
    const double* in = column.numbers(begin, out).data();
    for (std::size_t i = 0; i < out.size(); i += hn::Lanes(d)) {
      hn::StoreN(change(hn::LoadN(d, in + i, out.size() - i)), d, out.data() + i, out.size() - i);
    }
  }
  return Column::of_numbers(std::move(changed));
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
