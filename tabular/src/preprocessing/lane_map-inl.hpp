// Applies a function of vectors to each of some numbers. Highway includes this once for each
// target.
#if defined(CAUCE_LANE_MAP_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_LANE_MAP_INL_HPP
#undef CAUCE_LANE_MAP_INL_HPP
#else
#define CAUCE_LANE_MAP_INL_HPP
#endif

#include <hwy/highway.h>

#include <span>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;

template <class Change>
void map_lanes(std::span<const double> cells, double* out, Change change) {
  const Doubles d;
  for (std::size_t i = 0; i < cells.size(); i += hn::Lanes(d))
    hn::StoreN(change(hn::LoadN(d, cells.data() + i, cells.size() - i)), d, out + i, cells.size() - i);
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
