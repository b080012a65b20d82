#include "cell_maps.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocessing/cell_maps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lane_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

Column fill_lanes(const Column& column, double fill) {
  return map_lanes(column, [=](auto cells) HWY_ATTR {
    return hn::IfThenElse(hn::IsNaN(cells), hn::Set(Doubles{}, fill), cells);
  });
}

Column rescale_lanes(const Column& column, double center, double scale, double shift) {
  return map_lanes(column, [=](auto cells) HWY_ATTR {
    const Doubles d;
    return hn::Add(hn::Div(hn::Sub(cells, hn::Set(d, center)), hn::Set(d, scale)), hn::Set(d, shift));
  });
}

/// The compiler vectorises these loops for each target.
Column flag_lanes(const Column& column) {
  Buffer<float> flags{column.size()};
  if (column.type() == ColumnType::category) {
    std::ranges::transform(column.codes(), flags.begin(),
                           [](Code code) { return code == missing_code ? 1.F : 0.F; });
  } else {
    std::ranges::transform(column.numbers(), flags.begin(),
                           [](double cell) { return std::isnan(cell) ? 1.F : 0.F; });
  }
  return Column::of_floats(std::move(flags));
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(fill_lanes);
HWY_EXPORT(flag_lanes);
HWY_EXPORT(rescale_lanes);

Column with_missing_filled(const Column& column, double fill) {
  return HWY_DYNAMIC_DISPATCH(fill_lanes)(column, fill);
}

Column missing_flags(const Column& column) { return HWY_DYNAMIC_DISPATCH(flag_lanes)(column); }

Column rescaled(const Column& column, double center, double scale, double shift) {
  return HWY_DYNAMIC_DISPATCH(rescale_lanes)(column, center, scale, shift);
}

}  // namespace cauce
#endif
