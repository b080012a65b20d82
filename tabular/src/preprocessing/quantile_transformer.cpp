#include <cauce/core/dense.hpp>
#include <cauce/tabular/distributions.hpp>

#include <numbers>
#include <numeric>

#include "cell_maps.hpp"
#include "column_statistics.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

constexpr double least_rank = 1e-7;  // Keeps normal scores finite.

double normal_rank(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

/// Abramowitz and Stegun's 26.2.23, and one step of Halley's method, which leaves an error near 1e-10.
double normal_score(double rank) {
  const double tail = std::max(std::min(rank, 1 - rank), least_rank);
  const double t = std::sqrt(-2 * std::log(tail));
  double score =
      (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  const double step =
      (normal_rank(score) - tail) * std::sqrt(2 * std::numbers::pi) * std::exp(score * score / 2);
  score -= step / (1 + score * step / 2);
  return rank < 0.5 ? score : -score;
}

CellMap map_of(const QuantileTransformer::Learned& learned, std::size_t feature) {
  CellMap rank = interpolated_ranks(learned.quantiles.slice(feature * learned.count, learned.count));
  if (!learned.is_normal) return rank;
  return
      [rank = std::move(rank), score = each_cell(normal_score)](std::span<const double> cells, double* out) {
        rank(cells, out);
        score({out, cells.size()}, out);
      };
}

CellMap inverse_of(const QuantileTransformer::Learned& learned, std::size_t feature) {
  return each_cell([&learned, own = learned.quantiles.data() + feature * learned.count](double cell) {
    double rank = learned.is_normal ? normal_rank(cell) : cell;
    if (std::min(rank, 1 - rank) < 1.01 * least_rank) rank = rank < 0.5 ? 0 : 1;
    const double place = rank * (learned.count - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), learned.count - 2);
    return std::lerp(own[below], own[below + 1], place - below);
  });
}

}  // namespace

void QuantileTransformer::declare(Options& options) {
  options.add("n_quantiles", n_quantiles, at_least(2), "How finely it knows the ranks");
  options.add("output_distribution", output_distribution, {"uniform", "normal"},
              "The distribution that it gives");
}

QuantileTransformer::Learned QuantileTransformer::learn(const Task& task) const {
  const double rows =
      std::max<double>(task.rows(), std::min(1e6, std::reduce(task.weights().begin(), task.weights().end())));
  const std::vector<double> shares = even_shares(std::clamp<std::size_t>(std::lround(rows), 2, n_quantiles));
  std::vector<double> all;
  for (const auto& own : per_column(expand_one_hot(task.features()), [&](const NamedColumn& named) {
         return quantiles_of(named.column, task.weights(), shares);
       })) {
    all.insert(all.end(), own.begin(), own.end());
  }
  return {shares.size(), std::move(all), output_distribution == Distribution::normal};
}

Table QuantileTransformer::Learned::transform(const Table& table) const {
  return expand_one_hot(table).map(
      [this](const Column& column, std::size_t i) { return mapped(column, map_of(*this, i)); });
}

Table QuantileTransformer::Learned::inverse_transform(const Table& table,
                                                      const Signature& /*signature*/) const {
  return table.map(
      [this](const Column& column, std::size_t i) { return mapped(column, inverse_of(*this, i)); });
}

void QuantileTransformer::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.features(),
            [&](const CellRef& cell, std::size_t i) { return mapped(plan, cell, map_of(*this, i)); });
}

void QuantileTransformer::Learned::plan_inverse(RowPlan& plan) const {
  give_each(plan, plan.inputs(),
            [&](const CellRef& cell, std::size_t i) { return mapped(plan, cell, inverse_of(*this, i)); });
}

Table QuantileTransformer::Learned::statistics(const Signature& signature) const {
  const Names features = signature.inputs.feature_names();
  const auto at = [&](double share) {
    std::vector<double> values(features.size());
    for (std::size_t i = 0; i < features.size(); ++i) {
      values[i] = quantiles_of(Column::of_numbers(quantiles.slice(i * count, count)), {}, {share})[0];
    }
    return Column::of_numbers(std::move(values));
  };
  return {
      {"feature", Column::of_names(features)}, {"lowest", at(0)}, {"median", at(0.5)}, {"highest", at(1)}};
}

void QuantileTransformer::Learned::save(ArchiveWriter& archive) const {
  archive.put("count", count);
  archive.put_array("quantiles", quantiles);
  archive.put("is_normal", is_normal);
}

QuantileTransformer::Learned QuantileTransformer::Learned::load(const ArchiveReader& archive,
                                                                const Signature& signature) {
  const std::size_t count = archive.get<std::uint32_t>("count");
  archive.require(count >= 2, "there are two quantiles or more");
  return {count, archive.finite_array("quantiles", count * signature.inputs.feature_count()),
          archive.get<bool>("is_normal")};
}

}  // namespace cauce
