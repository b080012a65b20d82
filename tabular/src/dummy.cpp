#include <cauce/core/categories.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/dummy.hpp>

#include <algorithm>
#include <numeric>

#include "metrics/weighted_rows.hpp"

namespace cauce {

void DummyClassifier::declare(Options& options) {
  options.add("strategy", strategy, {"prior", "most_frequent"},
              "Give each class its share, or 1 to the largest");
}

DummyClassifier::Learned DummyClassifier::learn(const Task& task) const {
  const auto& [classes, codes] = task.labels();
  std::vector<double> shares = level_totals(Column::of_codes(codes, classes.names()), task.weights());
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double* largest = &*std::ranges::max_element(shares);
  for (double& share : shares) share = strategy == Guess::prior ? share / total : (&share == largest ? 1 : 0);
  return {std::move(shares)};
}

Array<double> DummyClassifier::Learned::predict(const Table& table) const {
  Buffer<double> outputs{probabilities.size() * table.rows()};
  for (double* next = outputs.data(); const double share : probabilities)
    next = std::fill_n(next, table.rows(), share);
  return outputs;
}

void DummyClassifier::Learned::plan_row(RowPlan& plan) const { plan.give(probabilities); }

Table DummyClassifier::Learned::statistics(const Signature& signature) const {
  return {{"class", signature.classes.values()}, {"probability", Column::of_numbers(probabilities)}};
}

void DummyClassifier::Learned::save(ArchiveWriter& archive) const {
  archive.put_array("probabilities", probabilities);
}

DummyClassifier::Learned DummyClassifier::Learned::load(const ArchiveReader& archive,
                                                        const Signature& signature) {
  return {archive.finite_array("probabilities", signature.classes.size())};
}

void DummyRegressor::Learned::plan_row(RowPlan& plan) const { plan.give(CellRef{.number = &mean}); }

DummyRegressor::Learned DummyRegressor::learn(const Task& task) {
  const Array<double> values = task.target().numbers();
  return {WeightedRows{task.target(), task.weights()}.mean([&](std::size_t row) { return values[row]; })};
}

}  // namespace cauce
