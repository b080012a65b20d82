/// Exact CART. Trees take numbers, categories, timestamps and missing cells as they are.
///
///     const auto tree = DecisionTreeClassifier{.max_depth = 3}.fit(train);
///     fmt::print("{} leaves\n{}", tree->leaf_count(), export_text(tree));
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/core/step.hpp>
#include <cauce/tabular/class_weight.hpp>
#include <cauce/tabular/tree.hpp>

namespace cauce {

/// How a classification tree measures the mix of classes in a node. Regression uses the squared error.
enum class Criterion {
  gini,     ///< The chance that two of its rows differ.
  entropy,  ///< The information in a row's class, in bits.
};

/// How many columns a node draws to choose its split from: "all", "sqrt", "log2", a count such as 3, or a
/// share such as 0.5.
using MaxFeatures = Value;

/// What a decision tree learns.
struct FittedTree {
  TreeEnsemble ensemble;  ///< Holds the one tree.

  /// The nodes.
  const Tree& tree() const { return ensemble.trees().front(); }
  /// The most tests on the way to a leaf.
  std::size_t depth() const { return tree().depth(); }
  /// The number of leaves.
  std::size_t leaf_count() const { return tree().leaf_count(); }
  /// Each input column's share of the impurity removed.
  std::vector<double> feature_importances() const;

  Array<double> predict(const Table& table) const { return ensemble.mean(table); }
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const { ensemble.plan_mean(plan); }
  void save(ArchiveWriter& archive) const { ensemble.save(archive); }
  static FittedTree load(const ArchiveReader& archive, const Signature& signature);
};

/// A tree whose leaves give each class its share of their rows' weight.
struct DecisionTreeClassifier {
  CAUCE_STEP(DecisionTreeClassifier);
  using Learned = FittedTree;

  Criterion criterion = Criterion::gini;   ///< What a split reduces.
  std::optional<int> max_depth = {};       ///< The most tests on the way to a leaf.
  int min_samples_split = 2;               ///< The fewest rows in a node that splits.
  int min_samples_leaf = 1;                ///< The fewest rows in a leaf.
  MaxFeatures max_features = "all";        ///< How many columns a node chooses from.
  std::optional<int> max_leaf_nodes = {};  ///< The most leaves; the best splits come first.
  double ccp_alpha = 0;                    ///< Prunes what removes less impurity than this for each leaf.
  ClassWeight class_weight = "none";       ///< How much each class counts.
  Seed seed = 0;                           ///< Draws the columns, and so breaks ties between them.

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const DecisionTreeClassifier> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// A tree whose leaves give the mean of their rows. Its options are the classifier's.
struct DecisionTreeRegressor {
  CAUCE_STEP(DecisionTreeRegressor);
  using Learned = FittedTree;

  std::optional<int> max_depth = {};
  int min_samples_split = 2;
  int min_samples_leaf = 1;
  MaxFeatures max_features = "all";
  std::optional<int> max_leaf_nodes = {};
  double ccp_alpha = 0;
  Seed seed = 0;

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const DecisionTreeRegressor> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// A fitted decision tree's rules as text. Throws OptionError for any other model.
std::string export_text(const Model& tree, const TreeTextOptions& options = {});

}  // namespace cauce
