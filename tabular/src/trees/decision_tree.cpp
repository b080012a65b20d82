#include <cauce/core/parallel.hpp>
#include <cauce/tabular/decision_tree.hpp>

#include "trees/tree_steps.hpp"

namespace cauce {
namespace {

using namespace trees;

FittedTree fit_tree(const Task& task, const CartRules& rules, Targets targets, Seed seed) {
  const TrainingSet set{task.features(), std::move(targets), Effort::exact};
  std::vector<Sample> samples = samples_of(set);
  std::vector<Tree> grown;
  grown.push_back(grow_cart(set, rules, samples, Random{seed}, thread_count()));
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

Traits DecisionTreeClassifier::traits() { return tree_traits(Kind::classifier); }

void DecisionTreeClassifier::declare(Options& options) { declare_cart(options, *this); }

FittedTree DecisionTreeClassifier::learn(const Task& task) const {
  return fit_tree(task, rules_for(*this, task), targets_for(*this, task), seed);
}

Traits DecisionTreeRegressor::traits() { return tree_traits(Kind::regressor); }

void DecisionTreeRegressor::declare(Options& options) { declare_cart(options, *this); }

FittedTree DecisionTreeRegressor::learn(const Task& task) const {
  return fit_tree(task, rules_for(*this, task), targets_for(*this, task), seed);
}

std::string export_text(const Model& tree, const TreeTextOptions& options) {
  return export_text(tree.learned<DecisionTreeClassifier>().tree(), tree.signature(), options);
}

}  // namespace cauce
