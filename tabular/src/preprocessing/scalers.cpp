#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/scalers.hpp>

#include <algorithm>
#include <cmath>

#include "cell_maps.hpp"
#include "column_statistics.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

struct Axis {
  double center = 0;
  double scale = 1;
};

Scaling scaling_by(const Task& task, const std::function<Axis(const Column&)>& axis_of) {
  const auto axes = per_column(expand_one_hot(task.features()), [&](const NamedColumn& named) {
    const Axis axis = axis_of(named.column);
    if (std::isfinite(axis.scale) && axis.scale > 0) return axis;
    throw DataError{"the values of column '{}' span too much or too little to scale", named.name};
  });
  return {each(axes, &Axis::center), each(axes, &Axis::scale)};
}

double span_or_one(double low, double high) {
  return Moments{.lowest = low, .highest = high}.is_constant() ? 1 : high - low;
}

}  // namespace

void StandardScaler::declare(Options& options) {
  options.add("with_mean", with_mean, "Subtract the mean");
  options.add("with_std", with_std, "Divide by the standard deviation");
}

Scaling StandardScaler::learn(const Task& task) const {
  return scaling_by(task, [&](const Column& column) {
    const Moments moments = moments_of(column, task.weights());
    return Axis{with_mean ? moments.mean : 0, with_std && !moments.is_constant() ? moments.deviation : 1};
  });
}

void MinMaxScaler::declare(Options& options) {
  options.add("low", low, "What the least training value becomes");
  options.add("high", high, "What the greatest training value becomes");
}

Scaling MinMaxScaler::learn(const Task& task) const {
  if (low >= high) throw OptionError{"MinMaxScaler's low is {}; expected less than its high, {}", low, high};
  Scaling scaling = scaling_by(task, [&](const Column& column) {
    const Moments moments = moments_of(column, {});
    return Axis{moments.lowest, span_or_one(moments.lowest, moments.highest) / (high - low)};
  });
  scaling.shift = low;
  return scaling;
}

Scaling MaxAbsScaler::learn(const Task& task) {
  return scaling_by(
      task, [](const Column& column) { return Axis{0, span_or_one(0, moments_of(column, {}).magnitude())}; });
}

void RobustScaler::declare(Options& options) {
  options.add("with_centering", with_centering, "Subtract the median");
  options.add("with_scaling", with_scaling, "Divide by the distance between the two percentiles");
  options.add("low_percentile", low_percentile, at_least(0).below(100), "Where that distance starts");
  options.add("high_percentile", high_percentile, above(0).up_to(100), "Where that distance ends");
}

Scaling RobustScaler::learn(const Task& task) const {
  if (low_percentile >= high_percentile) {
    throw OptionError{"RobustScaler's low_percentile is {}; expected less than {}", low_percentile,
                      high_percentile};
  }
  return scaling_by(task, [&](const Column& column) {
    const auto cuts =
        quantiles_of(column, task.weights(), {low_percentile / 100, 0.5, high_percentile / 100});
    return Axis{with_centering ? cuts[1] : 0, with_scaling ? span_or_one(cuts[0], cuts[2]) : 1};
  });
}

Table Scaling::transform(const Table& table) const {
  return expand_one_hot(table).map(
      [this](const Column& column, std::size_t i) { return rescaled(column, centers[i], scales[i], shift); });
}

Table Scaling::inverse_transform(const Table& table, const Signature& /*signature*/) const {
  return table.map([this](const Column& column, std::size_t i) {
    return rescaled(column, shift, 1 / scales[i], centers[i]);
  });
}

void Scaling::plan_row(RowPlan& plan) const {
  give_each(plan, plan.features(), [&](const CellRef& cell, std::size_t i) {
    return rescaled(plan, cell, centers[i], scales[i], shift);
  });
}

void Scaling::plan_inverse(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    return rescaled(plan, cell, shift, 1 / scales[i], centers[i]);
  });
}

Table Scaling::statistics(const Signature& signature) const {
  return {{"feature", Column::of_names(signature.inputs.feature_names())},
          {"center", Column::of_numbers(centers)},
          {"scale", Column::of_numbers(scales)}};
}

void Scaling::save(ArchiveWriter& archive) const {
  archive.put_array("centers", centers);
  archive.put_array("scales", scales);
  archive.put("shift", shift);
}

Scaling Scaling::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t count = signature.inputs.feature_count();
  Scaling scaling{archive.finite_array("centers", count), archive.finite_array("scales", count),
                  archive.get<double>("shift")};
  archive.require(std::ranges::all_of(scaling.scales, [](double scale) { return scale > 0; }),
                  "each scale is above 0");
  return scaling;
}

}  // namespace cauce
