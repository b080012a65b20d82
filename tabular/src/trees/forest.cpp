#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/forest.hpp>
#include <cauce/tabular/metrics.hpp>

#include <fmt/format.h>

#include <mutex>

#include "trees/cutbacks.hpp"

namespace cauce {
namespace {

using namespace trees;

struct ForestPlan {
  CartRules rules;
  std::size_t trees;
  bool bootstrap;
  Seed seed;

  Random for_nodes(std::size_t tree) const { return Random{seed}.split(tree).split(0); }

  /// How often the tree draws each row; empty if it takes them all.
  std::vector<std::uint32_t> draws(std::size_t tree, std::size_t rows) const {
    std::vector<std::uint32_t> counts(bootstrap ? rows : 0);
    Random random = Random{seed}.split(tree).split(1);
    for (std::size_t draw = 0; draw < counts.size(); ++draw) ++counts[random.below(rows)];
    return counts;
  }
};

std::vector<Tree> grow_forest(const TrainingSet& set, const ForestPlan& plan) {
  std::vector<Tree> grown(plan.trees);
  const std::size_t threads_per_tree = block_count(thread_count(), plan.trees);
  std::mutex progress_mutex;
  std::size_t done = 0;
  parallel_for(plan.trees, [&](std::size_t tree) {
    std::vector<Sample> samples = samples_of(set, plan.draws(tree, set.targets.rows));
    grown[tree] = grow_cart(set, plan.rules, samples, plan.for_nodes(tree), threads_per_tree);
    const std::scoped_lock lock{progress_mutex};
    report_progress({.activity = "growing trees", .done = ++done, .total = plan.trees});
  });
  return grown;
}

/// For each row, the sum of the trees that did not draw it, in the targets' unit, and their number.
struct OutOfBag {
  std::vector<double> sums;
  std::vector<std::size_t> votes;
};

OutOfBag predict_out_of_bag(const TreeEnsemble& ensemble, const Table& table, double unit,
                            const ForestPlan& plan) {
  const std::size_t rows = table.rows();
  OutOfBag result{std::vector<double>(rows * ensemble.sum_count()), std::vector<std::size_t>(rows)};
  std::vector<double> own(result.sums.size());
  for (std::size_t tree = 0; tree < plan.trees; ++tree) {
    throw_if_cancelled();
    std::ranges::fill(own, 0);
    ensemble.add_to(own, table, tree, 1, 1 / unit);
    const std::vector<std::uint32_t> counts = plan.draws(tree, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (counts[row] > 0) continue;
      ++result.votes[row];
      for (std::size_t i = row; i < own.size(); i += rows) result.sums[i] += own[i];
    }
  }
  return result;
}

double out_of_bag_score(const TreeEnsemble& ensemble, const Task& task, const Targets& targets,
                        const ForestPlan& plan) {
  const auto [sums, votes] = predict_out_of_bag(ensemble, task.features(), targets.unit, plan);
  const std::size_t rows = task.rows();
  std::vector<double> truth;
  std::vector<double> predicted;
  std::vector<double> weights;
  for (std::size_t row = 0; row < rows; ++row) {
    if (votes[row] == 0) continue;
    std::size_t likeliest = 0;
    for (std::size_t label = 1; label < targets.classes; ++label) {
      if (sums[label * rows + row] > sums[likeliest * rows + row]) likeliest = label;
    }
    truth.push_back(targets.scaled(row));
    predicted.push_back(targets.classes > 0 ? likeliest : sums[row] / votes[row]);
    if (!task.weights().empty()) weights.push_back(task.weights()[row]);
  }
  if (truth.empty()) throw DataError{"every tree drew every row, so there is no out-of-bag score"};
  if (truth.size() < rows) {
    warn(fmt::format("the out-of-bag score leaves out {} rows that every tree drew; use more trees",
                     rows - truth.size()));
  }
  const auto score = targets.classes > 0 ? accuracy : r2;
  return score(Column::of_numbers(std::move(truth)), Column::of_numbers(std::move(predicted)), weights);
}

template <class S>
ForestPlan plan_for(const S& step, const Task& task, const Cutback& size) {
  if (step.oob_score && !step.bootstrap) {
    throw OptionError{"oob_score needs bootstrap, since without it no tree leaves a row out"};
  }
  return {rules_for(step, task, size), size.trees, step.bootstrap, step.seed};
}

template <class S>
FittedForest fit_forest(const S& step, const Task& task, Effort effort) {
  const ForestPlan plan = plan_for(step, task, cutbacks_for<S>({&step, 1}).front());
  const Targets targets = targets_for(step, task);
  std::vector<Tree> grown = grow_forest({task.features(), targets, effort}, plan);
  FittedForest forest{
      {std::move(grown), Schema::of(task.features()), std::max<std::size_t>(targets.classes, 1)}};
  if (step.oob_score) forest.oob_score = out_of_bag_score(forest.ensemble, task, targets, plan);
  return forest;
}

template <class S>
std::vector<Array<double>> predict_with_each(std::span<const S> steps, const Task& task, const Table& table,
                                             Effort effort, Memo& memo) {
  const std::vector<Cutback> cutbacks = cutbacks_for(steps);
  const ForestPlan plan = plan_for(steps.front(), task, widest_of(cutbacks));
  return mean_of_each(grow_forest(*shared_set(steps.front(), task, effort, memo), plan), cutbacks,
                      Schema::of(task.features()), table);
}

template <class S>
Traits forest_traits(const S& step, std::string_view weights_differ = {}) {
  Names nested = nested_limits(step);
  nested.emplace_back("n_estimators");
  return tree_traits(kind_of<S>, std::move(nested), weights_differ);
}

template <class S>
void declare_forest(Options& options, S& step) {
  options.add("n_estimators", step.n_estimators, at_least(1).up_to(1e6), "The number of trees");
  options.add("bootstrap", step.bootstrap, "Whether each tree draws its rows with replacement");
  options.add("oob_score", step.oob_score, "Whether to score each row with the trees that did not draw it");
  declare_cart(options, step);
}

constexpr std::string_view rows_are_drawn = "the bootstrap draws rows, whatever their weights";

}  // namespace

std::vector<double> FittedForest::feature_importances() const {
  return ensemble.importances(TreeEnsemble::Weighing::equally);
}

Table FittedForest::statistics(const Signature& signature) const {
  return importance_table(signature, feature_importances());
}

void FittedForest::save(ArchiveWriter& archive) const {
  ensemble.save(archive);
  archive.put("oob_score", oob_score);
}

FittedForest FittedForest::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t outputs = signature.output_count();
  return {TreeEnsemble::load(archive, signature.inputs, outputs, outputs),
          archive.get<std::optional<double>>("oob_score")};
}

Traits RandomForestClassifier::traits() const { return forest_traits(*this, rows_are_drawn); }
Traits RandomForestRegressor::traits() const { return forest_traits(*this, rows_are_drawn); }
Traits ExtraTreesClassifier::traits() const { return forest_traits(*this); }
Traits ExtraTreesRegressor::traits() const { return forest_traits(*this); }

void RandomForestClassifier::declare(Options& options) { declare_forest(options, *this); }
void RandomForestRegressor::declare(Options& options) { declare_forest(options, *this); }
void ExtraTreesClassifier::declare(Options& options) { declare_forest(options, *this); }
void ExtraTreesRegressor::declare(Options& options) { declare_forest(options, *this); }

FittedForest RandomForestClassifier::learn(const Task& task) const {
  return fit_forest(*this, task, Effort::coarse);
}

FittedForest RandomForestRegressor::learn(const Task& task) const {
  return fit_forest(*this, task, Effort::coarse);
}

FittedForest ExtraTreesClassifier::learn(const Task& task) const {
  return fit_forest(*this, task, Effort::random);
}

FittedForest ExtraTreesRegressor::learn(const Task& task) const {
  return fit_forest(*this, task, Effort::random);
}

std::vector<Array<double>> RandomForestClassifier::predict_each(std::span<const RandomForestClassifier> steps,
                                                                const Task& task, const Table& table,
                                                                Memo& memo) {
  return predict_with_each(steps, task, table, Effort::coarse, memo);
}

std::vector<Array<double>> RandomForestRegressor::predict_each(std::span<const RandomForestRegressor> steps,
                                                               const Task& task, const Table& table,
                                                               Memo& memo) {
  return predict_with_each(steps, task, table, Effort::coarse, memo);
}

std::vector<Array<double>> ExtraTreesClassifier::predict_each(std::span<const ExtraTreesClassifier> steps,
                                                              const Task& task, const Table& table,
                                                              Memo& memo) {
  return predict_with_each(steps, task, table, Effort::random, memo);
}

std::vector<Array<double>> ExtraTreesRegressor::predict_each(std::span<const ExtraTreesRegressor> steps,
                                                             const Task& task, const Table& table,
                                                             Memo& memo) {
  return predict_with_each(steps, task, table, Effort::random, memo);
}

Array<double> tree_outputs(const Model& forest, const Table& table, std::size_t tree) {
  const TreeEnsemble& ensemble = forest.learned<RandomForestClassifier>().ensemble;
  std::vector<double> outputs(table.rows() * ensemble.sum_count());
  ensemble.add_to(outputs, forest.checked(table), tree, 1);
  return outputs;
}

}  // namespace cauce
