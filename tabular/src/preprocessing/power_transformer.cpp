#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/distributions.hpp>

#include <numbers>

#include "cell_maps.hpp"
#include "column_statistics.hpp"
#include "per_column.hpp"
#include "power_curve.hpp"

namespace cauce {
namespace {

struct FittedPower {
  double lambda = 1;
  double pivot = 0;
  double center = 0;
  double scale = 1;
};

/// Where a convex `cost` is least between `low` and `high`: by golden sections, and last by a parabola.
double least_between(double low, double high, const std::function<double(double)>& cost) {
  struct Probe {
    double at;
    double cost;
  };
  const double tolerance = 1e-7 * (high - low);
  const auto probe = [&](double at) { return Probe{at, cost(at)}; };
  Probe best = probe(std::lerp(low, high, 2 - std::numbers::phi));
  while (high - low > 1000 * tolerance) {
    Probe next = probe(low + high - best.at);
    if (next.cost < best.cost) std::swap(next, best);
    (next.at < best.at ? low : high) = next.at;
  }
  for (const double step : {100 * tolerance, 10 * tolerance}) {
    const double before = cost(best.at - step);
    const double after = cost(best.at + step);
    if (const double bend = before + after - 2 * best.cost; bend > 0) {
      best = probe(std::clamp(best.at + step * (before - after) / (2 * bend), low, high));
    }
  }
  return best.at;
}

CellMap checked_logarithms(const std::string& column, bool is_box_cox) {
  return [=, take_logs = logarithms(is_box_cox)](std::span<const double> cells, double* out) {
    for (const double cell : is_box_cox ? cells : cells.first(0)) {
      if (cell <= 0)
        throw DataError{"column '{}' has {}, but Box-Cox takes values above 0; use yeo_johnson", column,
                        cell};
    }
    take_logs(cells, out);
  };
}

/// From the values of one feature to the curve, which is still to be standardised.
CellMap bending(const PowerTransformer::Learned& learned, std::size_t i, const std::string& column) {
  return [take_logs = checked_logarithms(column, learned.is_box_cox),
          curve = PowerCurve{learned.is_box_cox, learned.lambdas[i], learned.pivots[i]}.map()](
             std::span<const double> cells, double* out) {
    take_logs(cells, out);
    curve({out, cells.size()}, out);
  };
}

CellMap inverse_of(const PowerTransformer::Learned& learned, std::size_t i, const std::string& column) {
  return each_cell([&learned, i, column](double cell) {
    const PowerCurve curve{learned.is_box_cox, learned.lambdas[i], learned.pivots[i]};
    const double value = curve.inverse(cell * learned.scales[i] + learned.centers[i]);
    if (std::isfinite(value)) return value;
    throw DataError{"no value of column '{}' transforms to {}", column, cell};
  });
}

FittedPower fit_power(const NamedColumn& named, std::span<const double> weights,
                      const PowerTransformer& options) {
  const bool is_box_cox = options.method == Power::box_cox;
  const Column logs = mapped(named.column, checked_logarithms(named.name, is_box_cox));
  const Moments spread = moments_of(logs, weights);
  const bool has_one_side = is_box_cox || spread.lowest >= 0 || spread.highest <= 0;
  PowerCurve curve{is_box_cox, 1, has_one_side ? spread.mean : 0};
  if (!spread.is_constant()) {
    // The negative log-likelihood. A pivot at the mean logarithm cancels its second term.
    const auto cost = [&](double lambda) {
      const double deviation =
          moments_of(mapped(logs, PowerCurve{is_box_cox, lambda, curve.pivot}.map()), weights).deviation;
      return std::log(deviation) - lambda * (spread.mean - curve.pivot);
    };
    const double reach = 100 / std::max(spread.highest - curve.pivot, curve.pivot - spread.lowest);
    curve.lambda = least_between(-reach, 2 + reach, cost);
  }
  if (!options.standardize) return {curve.lambda};
  const Moments result = moments_of(mapped(logs, curve.map()), weights);
  return {curve.lambda, curve.pivot, result.mean, spread.is_constant() ? 1 : result.deviation};
}

}  // namespace

void PowerTransformer::declare(Options& options) {
  options.add("method", method, {"yeo_johnson", "box_cox"}, "The family; box_cox needs values above 0");
  options.add("standardize", standardize, "Give the output mean 0 and variance 1");
}

PowerTransformer::Learned PowerTransformer::learn(const Task& task) const {
  const auto fits = per_column(expand_one_hot(task.features()), [&](const NamedColumn& named) {
    return fit_power(named, task.weights(), *this);
  });
  return {method == Power::box_cox, each(fits, &FittedPower::lambda), each(fits, &FittedPower::pivot),
          each(fits, &FittedPower::center), each(fits, &FittedPower::scale)};
}

Table PowerTransformer::Learned::transform(const Table& table) const {
  const Table dense = expand_one_hot(table);
  return dense.map([&](const Column& column, std::size_t i) {
    return rescaled(mapped(column, bending(*this, i, dense.columns()[i].name)), centers[i], scales[i], 0);
  });
}

Table PowerTransformer::Learned::inverse_transform(const Table& table, const Signature& /*signature*/) const {
  return table.map([&](const Column& column, std::size_t i) {
    return mapped(column, inverse_of(*this, i, table.columns()[i].name));
  });
}

void PowerTransformer::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.features(), [&](const CellRef& cell, std::size_t i) {
    return rescaled(plan, mapped(plan, cell, bending(*this, i, cell.field->name)), centers[i], scales[i], 0);
  });
}

void PowerTransformer::Learned::plan_inverse(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    return mapped(plan, cell, inverse_of(*this, i, cell.field->name));
  });
}

Table PowerTransformer::Learned::statistics(const Signature& signature) const {
  return {{"feature", Column::of_names(signature.inputs.feature_names())},
          {"lambda", Column::of_numbers(lambdas)}};
}

void PowerTransformer::Learned::save(ArchiveWriter& archive) const {
  archive.put("is_box_cox", is_box_cox);
  archive.put_array("lambdas", lambdas);
  archive.put_array("pivots", pivots);
  archive.put_array("centers", centers);
  archive.put_array("scales", scales);
}

PowerTransformer::Learned PowerTransformer::Learned::load(const ArchiveReader& archive,
                                                          const Signature& signature) {
  const auto array = [&](std::string_view key) {
    return archive.finite_array(key, signature.inputs.feature_count());
  };
  return {archive.get<bool>("is_box_cox"), array("lambdas"), array("pivots"), array("centers"),
          array("scales")};
}

}  // namespace cauce
