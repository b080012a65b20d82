#include <cauce/core/dense.hpp>
#include <cauce/tabular/distributions.hpp>

#include <numeric>

#include "cell_maps.hpp"
#include "column_statistics.hpp"
#include "known_levels.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

CellMap bins_of(std::span<const double> edges) { return edges_reached(edges.subspan(1, edges.size() - 2)); }

Code code_of(double bin) { return std::isnan(bin) ? missing_code : static_cast<Code>(bin); }

Column as_one_hot(const Column& bins, std::size_t count) {
  Names levels;
  for (std::size_t bin = 0; bin < count; ++bin) levels.push_back(std::to_string(bin));
  Buffer<Code> codes{bins.size()};
  std::ranges::transform(bins.numbers(), codes.begin(), code_of);
  return Column::of_one_hot(std::move(codes), Dictionary{std::move(levels)});
}

}  // namespace

void KBinsDiscretizer::declare(Options& options) {
  options.add("n_bins", n_bins, at_least(2).up_to(1e6), "The most bins a feature");
  options.add("strategy", strategy, {"quantile", "uniform"},
              "Bins with equally many rows, or of equal width");
  options.add("encode", encode, {"one_hot", "ordinal"}, "A 0/1 feature for each bin, or the bin's number");
}

KBinsDiscretizer::Learned KBinsDiscretizer::learn(const Task& task) const {
  const auto edges_of = [&](const NamedColumn& named) -> Array<double> {
    std::vector<double> edges = even_shares(n_bins + 1);
    if (strategy == BinEdges::quantile) {
      edges = quantiles_of(named.column, task.weights(), edges);
    } else {
      const Moments moments = moments_of(named.column, {});
      for (double& edge : edges) edge = std::lerp(moments.lowest, moments.highest, edge);
    }
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    if (edges.size() == 1) edges.push_back(edges[0]);
    return edges;
  };
  return {per_column(expand_one_hot(task.features()), edges_of), encode == BinOutput::one_hot};
}

Table KBinsDiscretizer::Learned::transform(const Table& table) const {
  return expand_one_hot(table).map([this](const Column& column, std::size_t i) {
    const Column bins = mapped(column, bins_of(edges[i]));
    return is_one_hot ? as_one_hot(bins, edges[i].size() - 1) : bins;
  });
}

Table KBinsDiscretizer::Learned::inverse_transform(const Table& table, const Signature& /*signature*/) const {
  return table.map([this](const Column& column, std::size_t i) {
    std::vector<double> middles{missing_number};
    for (std::size_t bin = 1; bin < edges[i].size(); ++bin)
      middles.push_back(std::midpoint(edges[i][bin - 1], edges[i][bin]));
    if (is_one_hot) return Column::of_numbers(looked_up<double>(column, middles, missing_number));
    return mapped(column, each_cell([&](double bin) {
                    return middles[std::lround(std::clamp<double>(bin + 1, 1, middles.size() - 1))];
                  }));
  });
}

void KBinsDiscretizer::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.features(), [&](const CellRef& cell, std::size_t i) {
    const CellRef bin = mapped(plan, cell, bins_of(edges[i]));
    return is_one_hot ? plan.derive(bin, [number = bin.number] { return code_of(*number); }) : bin;
  });
}

Table KBinsDiscretizer::Learned::statistics(const Signature& signature) const {
  Names features;
  std::vector<std::int64_t> bins;
  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t i = 0; const std::string& feature : signature.inputs.feature_names()) {
    const Array<double>& own = edges[i++];
    for (std::int64_t bin = 0; bin + 1 < std::ssize(own); ++bin) {
      features.push_back(feature);
      bins.push_back(bin);
      lows.push_back(own[bin]);
      highs.push_back(own[bin + 1]);
    }
  }
  return {{"feature", Column::of_names(features)},
          {"bin", Column::of_integers(bins)},
          {"low", Column::of_numbers(lows)},
          {"high", Column::of_numbers(highs)}};
}

void KBinsDiscretizer::Learned::save(ArchiveWriter& archive) const {
  archive.put("is_one_hot", is_one_hot);
  for (std::size_t i = 0; i < edges.size(); ++i) archive.put_array("edges." + std::to_string(i), edges[i]);
}

KBinsDiscretizer::Learned KBinsDiscretizer::Learned::load(const ArchiveReader& archive,
                                                          const Signature& signature) {
  Learned learned{std::vector<Array<double>>(signature.inputs.feature_count()),
                  archive.get<bool>("is_one_hot")};
  for (std::size_t i = 0; Array<double>& edges : learned.edges) {
    edges = archive.finite_array("edges." + std::to_string(i++));
    archive.require(edges.size() >= 2, "each feature has a bin");
  }
  return learned;
}

}  // namespace cauce
