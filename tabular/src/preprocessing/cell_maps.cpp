#include "cell_maps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocessing/cell_maps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lane_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

void fill_lanes(std::span<const double> in, double* out, double fill) {
  map_lanes(in, out, [=](auto cells) HWY_ATTR {
    return hn::IfThenElse(hn::IsNaN(cells), hn::Set(Doubles{}, fill), cells);
  });
}

void rescale_lanes(std::span<const double> in, double* out, double center, double scale, double shift) {
  map_lanes(in, out, [=](auto cells) HWY_ATTR {
    const Doubles d;
    return hn::Add(hn::Div(hn::Sub(cells, hn::Set(d, center)), hn::Set(d, scale)), hn::Set(d, shift));
  });
}

using Indices = hn::RebindToSigned<Doubles>;

/// For each lane, how many of the edges pass `is_before`, by a binary search with no branch.
template <class IsBefore>
HWY_INLINE hn::Vec<Indices> count_before(std::span<const double> edges, IsBefore is_before) {
  const Indices di;
  auto count = hn::Zero(di);
  for (std::size_t left = edges.size(); left > 0; left /= 2) {
    const auto further = hn::Add(count, hn::Set(di, (left + 1) / 2));
    const auto edge = hn::GatherIndex(Doubles{}, edges.data(), hn::Sub(further, hn::Set(di, 1)));
    count = hn::IfThenElse(hn::RebindMask(di, is_before(edge)), further, count);
  }
  return count;
}

void edge_lanes(std::span<const double> in, double* out, std::span<const double> edges) {
  map_lanes(in, out, [=](auto cells) HWY_ATTR {
    const auto count = count_before(edges, [&](auto edge) HWY_ATTR { return hn::Le(edge, cells); });
    return hn::IfThenElse(hn::IsNaN(cells), cells, hn::ConvertTo(Doubles{}, count));
  });
}

void rank_lanes(std::span<const double> in, double* out, std::span<const double> quantiles,
                std::span<const double> run_starts) {
  const std::span<const double> inner = quantiles.subspan(1, quantiles.size() - 2);
  map_lanes(in, out, [&](auto cells) HWY_ATTR {
    const Doubles d;
    const auto below = count_before(inner, [&](auto edge) HWY_ATTR { return hn::Le(edge, cells); });
    const auto low = hn::GatherIndex(d, quantiles.data(), below);
    const auto high = hn::GatherIndex(d, quantiles.data() + 1, below);
    const auto place = hn::ConvertTo(d, below);
    const auto between = hn::Add(place, hn::Div(hn::Sub(cells, low), hn::Sub(high, low)));
    const auto amid_run =
        hn::Mul(hn::Add(place, hn::GatherIndex(d, run_starts.data(), below)), hn::Set(d, 0.5));
    auto rank =
        hn::Div(hn::IfThenElse(hn::Eq(cells, low), amid_run, between), hn::Set(d, quantiles.size() - 1));
    rank = hn::IfThenElse(hn::Ge(cells, hn::Set(d, quantiles.back())), hn::Set(d, 1), rank);
    return hn::IfThenZeroElse(hn::Le(cells, hn::Set(d, quantiles.front())), rank);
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

HWY_EXPORT(edge_lanes);
HWY_EXPORT(rank_lanes);
HWY_EXPORT(fill_lanes);
HWY_EXPORT(flag_lanes);
HWY_EXPORT(rescale_lanes);

Column mapped(const Column& column, const CellMap& map) {
  constexpr std::size_t block = 2048;  // Cells that need converting are still in the cache when they change.
  Buffer<double> changed{column.size()};
  for (std::size_t begin = 0; begin < changed.size(); begin += block) {
    const std::span<double> out = changed.span(begin, std::min(block, changed.size() - begin));
    map(column.numbers(begin, out), out.data());
  }
  return Column::of_numbers(std::move(changed));
}

CellRef mapped(RowPlan& plan, const CellRef& cell, CellMap map) {
  double* out = plan.room(1).data();
  plan.add([in = cell.number, out, map = std::move(map)] { map({in, 1}, out); });
  return {.number = out, .slot = cell.slot};
}

Column with_missing_filled(const Column& column, double fill) {
  return mapped(column, [=](auto cells, double* out) { HWY_DYNAMIC_DISPATCH(fill_lanes)(cells, out, fill); });
}

CellMap edges_reached(std::span<const double> edges) {
  return [=](auto cells, double* out) { HWY_DYNAMIC_DISPATCH(edge_lanes)(cells, out, edges); };
}

CellMap interpolated_ranks(std::span<const double> quantiles) {
  // Where a run of equal quantiles starts, for each of them, spares a second search.
  std::vector<double> run_starts(quantiles.size());
  for (std::size_t i = 1; i < quantiles.size(); ++i)
    run_starts[i] = quantiles[i] == quantiles[i - 1] ? run_starts[i - 1] : i;
  return [quantiles, run_starts = std::move(run_starts)](auto cells, double* out) {
    HWY_DYNAMIC_DISPATCH(rank_lanes)(cells, out, quantiles, run_starts);
  };
}

Column missing_flags(const Column& column) { return HWY_DYNAMIC_DISPATCH(flag_lanes)(column); }

Column rescaled(const Column& column, double center, double scale, double shift) {
  return mapped(column, [=](auto cells, double* out) {
    HWY_DYNAMIC_DISPATCH(rescale_lanes)(cells, out, center, scale, shift);
  });
}

CellRef rescaled(RowPlan& plan, const CellRef& cell, double center, double scale, double shift) {
  return plan.derive(cell, [=, number = cell.number] { return (*number - center) / scale + shift; });
}

}  // namespace cauce
#endif
