// What the steps of this family share.
#pragma once

#include <cauce/tabular/decision_tree.hpp>

#include "trees/cart.hpp"

namespace cauce::trees {

template <class S>
concept Classifies = requires(S step) { step.class_weight; };

template <class S>
inline constexpr Kind kind_of = Classifies<S> ? Kind::classifier : Kind::regressor;

/// Trees take every kind of cell. `weights_differ` is why a whole weight is not the same as repeating a row.
Traits tree_traits(Kind kind, Names nested_options, std::string_view weights_differ = {});

/// A column `column` with the inputs' names, and a column `importance`.
Table importance_table(const Signature& signature, std::vector<double> importances);

/// How many of `columns` the option asks for. Throws OptionError if it asks for no such number.
std::size_t columns_to_draw(const MaxFeatures& option, std::size_t columns);

template <class S>
Targets targets_for(const S& step, const Task& task) {
  if constexpr (Classifies<S>) return {task, Kind::classifier, row_weights(task, step.class_weight)};
  return {task, Kind::regressor, task.weights()};
}

/// A text that is equal for steps whose `targets_for` are.
template <class S>
std::string weighing_of([[maybe_unused]] const S& step) {
  if constexpr (Classifies<S>) return " classes " + step.class_weight;
  return " numbers";
}

/// Declares the options that all trees have.
template <class S>
void declare_tree(Options& options, S& step) {
  options.add("max_depth", step.max_depth, at_least(1), "The most tests on the way to a leaf");
  options.add("max_leaf_nodes", step.max_leaf_nodes, at_least(2),
              "The most leaves; the best splits come first");
  options.add("min_samples_leaf", step.min_samples_leaf, at_least(1), "The fewest rows in a leaf");
  if constexpr (Classifies<S>) declare_class_weight(options, step.class_weight);
  options.add("seed", step.seed, "Seeds every random draw");
}

/// Declares the options of a decision tree, alone or in a forest.
template <class S>
void declare_cart(Options& options, S& step) {
  if constexpr (Classifies<S>)
    options.add("criterion", step.criterion, {"gini", "entropy"}, "What a split reduces");
  options.add("min_samples_split", step.min_samples_split, at_least(2),
              "The fewest rows in a node that splits");
  options.add("max_features", step.max_features, above(0),
              "The columns that a node chooses from: all, sqrt, log2, a count, or a share such as 0.5");
  options.add("ccp_alpha", step.ccp_alpha, at_least(0),
              "Prunes what removes less impurity than this for each leaf");
  declare_tree(options, step);
}

template <class S>
CartRules rules_for(const S& step, const Task& task) {
  Impurity impurity = Impurity::squared_error;
  if constexpr (Classifies<S>)
    impurity = step.criterion == Criterion::gini ? Impurity::gini : Impurity::entropy;
  return {.impurity = impurity,
          .max_depth = limit_of(step.max_depth),
          .min_samples_split = limit_of(step.min_samples_split),
          .min_samples_leaf = limit_of(step.min_samples_leaf),
          .max_features = columns_to_draw(step.max_features, task.features().columns().size()),
          .max_leaf_nodes = limit_of(step.max_leaf_nodes),
          .ccp_alpha = step.ccp_alpha};
}

}  // namespace cauce::trees
