#include <cauce/core/parallel.hpp>
#include <cauce/tabular/decision_tree.hpp>

#include "trees/cutbacks.hpp"

namespace cauce {
namespace {

using namespace trees;

std::vector<Tree> grow_one(const TrainingSet& set, const CartRules& rules, Seed seed, std::size_t threads) {
  std::vector<Sample> samples = samples_of(set);
  std::vector<Tree> grown;
  grown.push_back(grow_cart(set, rules, samples, Random{seed}, threads));
  return grown;
}

template <class S>
std::vector<Array<double>> predict_with_each(std::span<const S> steps, const Task& task, const Table& table,
                                             Memo& memo) {
  // A search keeps the threads busy with other small trees.
  constexpr std::size_t rows_worth_threads = 20'000;
  const S& first = steps.front();
  const std::vector<Cutback> cutbacks = cutbacks_for(steps);
  return mean_of_each(
      grow_one(*shared_set(first, task, Effort::exact, memo), rules_for(first, task, widest_of(cutbacks)),
               first.seed, task.rows() < rows_worth_threads ? 1 : thread_count()),
      cutbacks, Schema::of(task.features()), table);
}

FittedTree fit_tree(const Task& task, const CartRules& rules, Targets targets, Seed seed) {
  std::vector<Tree> grown =
      grow_one({task.features(), std::move(targets), Effort::exact}, rules, seed, thread_count());
  const std::size_t outputs = grown.front().values_of(0).size();
  return {{std::move(grown), Schema::of(task.features()), outputs}};
}

}  // namespace

std::vector<double> FittedTree::feature_importances() const {
  return ensemble.importances(TreeEnsemble::Weighing::equally);
}

Table FittedTree::statistics(const Signature& signature) const {
  return importance_table(signature, feature_importances());
}

FittedTree FittedTree::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t outputs = signature.output_count();
  FittedTree fitted{TreeEnsemble::load(archive, signature.inputs, outputs, outputs)};
  archive.require(fitted.ensemble.trees().size() == 1, "one tree");
  return fitted;
}

Traits DecisionTreeClassifier::traits() const { return tree_traits(Kind::classifier, nested_limits(*this)); }

void DecisionTreeClassifier::declare(Options& options) { declare_cart(options, *this); }

FittedTree DecisionTreeClassifier::learn(const Task& task) const {
  return fit_tree(task, rules_for(*this, task), targets_for(*this, task), seed);
}

Traits DecisionTreeRegressor::traits() const { return tree_traits(Kind::regressor, nested_limits(*this)); }

void DecisionTreeRegressor::declare(Options& options) { declare_cart(options, *this); }

FittedTree DecisionTreeRegressor::learn(const Task& task) const {
  return fit_tree(task, rules_for(*this, task), targets_for(*this, task), seed);
}

std::vector<Array<double>> DecisionTreeClassifier::predict_each(std::span<const DecisionTreeClassifier> steps,
                                                                const Task& task, const Table& table,
                                                                Memo& memo) {
  return predict_with_each(steps, task, table, memo);
}

std::vector<Array<double>> DecisionTreeRegressor::predict_each(std::span<const DecisionTreeRegressor> steps,
                                                               const Task& task, const Table& table,
                                                               Memo& memo) {
  return predict_with_each(steps, task, table, memo);
}

std::string export_text(const Model& tree, const TreeTextOptions& options) {
  return export_text(tree.learned<DecisionTreeClassifier>().tree(), tree.signature(), options);
}

}  // namespace cauce
