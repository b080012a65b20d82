#include <cauce/core/error.hpp>
#include <cauce/tabular/neighbors.hpp>

#include "kernels/last_step.hpp"
#include "kernels/split_features.hpp"
#include "kernels/stored.hpp"
#include "neighbors/index.hpp"

namespace cauce {
namespace {

Traits traits_of(Kind kind) {
  return {.kind = kind,
          .exemptions = {{Check::weights,
                          "n_neighbors counts rows, so a weight scales a vote but takes one place"}},
          .nested_options = {"n_neighbors", "weights"}};
}

template <class S>
void declare_options(S& step, Options& options) {
  options.add("n_neighbors", step.n_neighbors, at_least(1), "How many of the nearest rows are used");
  if constexpr (requires { step.weights; }) {
    options.add("weights", step.weights, {"uniform", "distance"},
                "Count neighbours alike, or by inverse distance");
  }
  options.add("metric", step.metric, {"euclidean", "manhattan", "cosine"}, "The distance between two rows");
  options.add("algorithm", step.algorithm, {"auto", "brute", "kd_tree"},
              "How to search; all give the same rows");
}

template <class S>
std::shared_ptr<const NeighborIndex> index_for(const S& step, const Task& task) {
  return NeighborIndex::of(task, {step.n_neighbors, step.metric, step.algorithm});
}

/// Calls `count(row, vote)` for each match, and returns the sum of the votes.
template <class Count>
double count_votes(const NeighborIndex& index, NeighborWeights weights, std::span<const Match> matches,
                   const Count& count) {
  // Relative to the nearest, an inverse distance cannot overflow.
  const double nearest = index.distance(matches[0]);
  double total = 0;
  for (const Match& match : matches) {
    double vote = index.weight(match);
    if (weights == NeighborWeights::distance && index.distance(match) > 0)
      vote *= nearest / index.distance(match);
    count(match.row, vote);
    total += vote;
  }
  return total;
}

/// Writes each class's share of the votes, `stride` apart.
void write_shares(const KNeighborsClassifier::Learned& learned, std::span<const Match> matches,
                  double* shares, std::size_t stride) {
  for (std::size_t label = 0; label < learned.class_count; ++label) shares[label * stride] = 0;
  const double total =
      count_votes(*learned.index, learned.weights, matches,
                  [&](std::size_t row, double vote) { shares[learned.labels[row] * stride] += vote; });
  for (std::size_t label = 0; label < learned.class_count; ++label) shares[label * stride] /= total;
}

double mean_target(const KNeighborsRegressor::Learned& learned, std::span<const Match> matches) {
  // Averaging the differences from one target keeps the digits of targets with a large offset.
  const double base = learned.targets[matches[0].row];
  double sum = 0;
  const double total =
      count_votes(*learned.index, learned.weights, matches,
                  [&](std::size_t row, double vote) { sum += vote * (learned.targets[row] - base); });
  return base + sum / total;
}

/// Searches once, for the most neighbours that any step wants, and lets each count its nearest.
/// `write(learned, matches, output, stride)` writes one row's `width` outputs.
template <class S, class Write>
std::vector<Array<double>> predict_with_each(std::span<const S> steps, const Task& task, const Table& table,
                                             std::size_t width, const Write& write) {
  const typename S::Learned widest = std::ranges::max_element(steps, {}, &S::n_neighbors)->learn(task);
  std::vector learned(steps.size(), widest);
  std::vector<Buffer<double>> outputs;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    learned[i].weights = steps[i].weights;
    outputs.emplace_back(width * table.rows());
  }
  widest.index->search(
      table, widest.index->n_neighbors(), [&](std::size_t query, std::span<const Match> matches) {
        for (std::size_t i = 0; i < steps.size(); ++i)
          write(learned[i], matches.first(steps[i].n_neighbors), &outputs[i][query], table.rows());
      });
  return {std::make_move_iterator(outputs.begin()), std::make_move_iterator(outputs.end())};
}

const NeighborIndex& index_of(const Model& model) {
  if (model.name() == KNeighborsClassifier::name) return *model.learned<KNeighborsClassifier>().index;
  if (model.name() == KNeighborsRegressor::name) return *model.learned<KNeighborsRegressor>().index;
  if (model.name() == NearestNeighbors::name) return *model.learned<NearestNeighbors>().index;
  throw OptionError{
      "kneighbors needs a KNeighborsClassifier, KNeighborsRegressor or NearestNeighbors; found {}",
      model.name()};
}

}  // namespace

Traits KNeighborsClassifier::traits() { return traits_of(Kind::classifier); }

void KNeighborsClassifier::declare(Options& options) { declare_options(*this, options); }

KNeighborsClassifier::Learned KNeighborsClassifier::learn(const Task& task) const {
  const auto& [classes, codes] = task.labels();
  return {index_for(*this, task), weights, std::vector(codes.begin(), codes.end()), classes.size()};
}

std::vector<Array<double>> KNeighborsClassifier::predict_each(std::span<const KNeighborsClassifier> steps,
                                                              const Task& task, const Table& table,
                                                              Memo& /*memo*/) {
  return predict_with_each(steps, task, table, task.labels().classes.size(), write_shares);
}

Array<double> KNeighborsClassifier::Learned::predict(const Table& table) const {
  const std::size_t rows = table.rows();
  Buffer<double> shares{class_count * rows};
  index->search(table, index->n_neighbors(), [&](std::size_t query, std::span<const Match> matches) {
    write_shares(*this, matches, &shares[query], rows);
  });
  return shares;
}

void KNeighborsClassifier::Learned::plan_row(RowPlan& plan) const {
  const std::span<double> shares = plan.room(class_count);
  plan.add(
      [this, shares, matches = index->plan_search(plan)] { write_shares(*this, matches, shares.data(), 1); });
  plan.give(shares);
}

void KNeighborsClassifier::Learned::save(ArchiveWriter& archive) const {
  index->save(archive);
  archive.put("weights", static_cast<int>(weights));
  archive.put_array("labels", labels);
}

KNeighborsClassifier::Learned KNeighborsClassifier::Learned::load(const ArchiveReader& archive,
                                                                  const Signature& signature) {
  const auto index = NeighborIndex::load(archive, signature);
  const auto labels = archive.array<Code>("labels", index->size());
  const std::size_t class_count = signature.classes.size();
  archive.require(std::ranges::all_of(labels, [&](std::size_t label) { return label < class_count; }),
                  "each label is one of the classes");
  return {index, get_choice(archive, "weights", NeighborWeights::distance), labels, class_count};
}

Traits KNeighborsRegressor::traits() { return traits_of(Kind::regressor); }

void KNeighborsRegressor::declare(Options& options) { declare_options(*this, options); }

KNeighborsRegressor::Learned KNeighborsRegressor::learn(const Task& task) const {
  const Array<double> targets = task.target().numbers();
  return {index_for(*this, task), weights, std::vector(targets.begin(), targets.end())};
}

std::vector<Array<double>> KNeighborsRegressor::predict_each(std::span<const KNeighborsRegressor> steps,
                                                             const Task& task, const Table& table,
                                                             Memo& /*memo*/) {
  return predict_with_each(steps, task, table, 1,
                           [](const Learned& learned, std::span<const Match> matches, double* mean,
                              std::size_t) { *mean = mean_target(learned, matches); });
}

Array<double> KNeighborsRegressor::Learned::predict(const Table& table) const {
  Buffer<double> means{table.rows()};
  index->search(table, index->n_neighbors(), [&](std::size_t query, std::span<const Match> matches) {
    means[query] = mean_target(*this, matches);
  });
  return means;
}

void KNeighborsRegressor::Learned::plan_row(RowPlan& plan) const {
  plan.give(
      plan.derive({}, [this, matches = index->plan_search(plan)] { return mean_target(*this, matches); }));
}

void KNeighborsRegressor::Learned::save(ArchiveWriter& archive) const {
  index->save(archive);
  archive.put("weights", static_cast<int>(weights));
  archive.put_array("targets", targets);
}

KNeighborsRegressor::Learned KNeighborsRegressor::Learned::load(const ArchiveReader& archive,
                                                                const Signature& signature) {
  const auto index = NeighborIndex::load(archive, signature);
  return {index, get_choice(archive, "weights", NeighborWeights::distance),
          archive.finite_array("targets", index->size())};
}

Traits NearestNeighbors::traits() { return traits_of(Kind::transformer); }

void NearestNeighbors::declare(Options& options) { declare_options(*this, options); }

NearestNeighbors::Learned NearestNeighbors::learn(const Task& task) const { return {index_for(*this, task)}; }

Table NearestNeighbors::Learned::transform(const Table& table) const {
  const std::size_t rows = table.rows();
  const std::size_t k = index->n_neighbors();
  Buffer<double> written{k * rows};
  index->search(table, k, [&](std::size_t query, std::span<const Match> matches) {
    for (std::size_t rank = 0; rank < k; ++rank)
      written[rank * rows + query] = index->distance(matches[rank]);
  });
  Names names(k);
  for (std::size_t rank = 0; rank < k; ++rank) names[rank] = "distance_" + std::to_string(rank + 1);
  return columns_of(std::move(written), names, rows);
}

void NearestNeighbors::Learned::plan_row(RowPlan& plan) const {
  for (const Match& match : index->plan_search(plan))
    plan.give(plan.derive({}, [this, &match] { return index->distance(match); }));
}

void NearestNeighbors::Learned::save(ArchiveWriter& archive) const { index->save(archive); }

NearestNeighbors::Learned NearestNeighbors::Learned::load(const ArchiveReader& archive,
                                                          const Signature& signature) {
  return {NeighborIndex::load(archive, signature)};
}

Neighbors kneighbors(const Model& model, const Table& queries, std::optional<std::size_t> n_neighbors) {
  const auto [last, input] = reach_last_step(model, queries);
  const NeighborIndex& index = index_of(last);
  return index.neighbors(input, n_neighbors.value_or(index.n_neighbors()));
}

Table Neighbors::table() const {
  const auto integers = [&](const auto& of_entry) {
    Buffer<std::int64_t> cells{rows.size()};
    for (std::size_t entry = 0; entry < cells.size(); ++entry) cells[entry] = of_entry(entry);
    return Column::of_integers(std::move(cells));
  };
  Table entries{{"query", integers([&](std::size_t entry) { return entry / k; })},
                {"rank", integers([&](std::size_t entry) { return entry % k + 1; })},
                {"source_row", integers([&](std::size_t entry) { return source_rows[entry]; })},
                {"distance", Column::of_numbers(distances)}};
  for (const auto& [name, column] : ids.columns()) {
    entries = entries.with(entries.find(name) != nullptr ? "id." + name : name, column);
  }
  return entries;
}

}  // namespace cauce
