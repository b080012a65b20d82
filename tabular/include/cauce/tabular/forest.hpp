/// The mean of many randomised trees. Options that are not described here are a decision tree's.
///
///     const auto forest = RandomForestClassifier{.oob_score = true}.fit(train);
///     fmt::print("{}\n{}\n", *forest->oob_score, forest.statistics());
#pragma once

#include <cauce/tabular/decision_tree.hpp>

namespace cauce {

/// What a forest learns.
struct FittedForest {
  TreeEnsemble ensemble;  ///< Holds the trees.
  /// If asked for, the accuracy or R² of the training rows, each predicted by the trees that did not draw it.
  std::optional<double> oob_score = {};

  /// The trees.
  std::span<const Tree> trees() const { return ensemble.trees(); }
  /// Each input column's share of the impurity removed, averaged over the trees.
  std::vector<double> feature_importances() const;

  Array<double> predict(const Table& table) const { return ensemble.mean(table); }
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const { ensemble.plan_mean(plan); }
  void save(ArchiveWriter& archive) const;
  static FittedForest load(const ArchiveReader& archive, const Signature& signature);
};

/// Trees on rows drawn with replacement, each node with the best split of a few drawn columns.
struct RandomForestClassifier {
  CAUCE_STEP(RandomForestClassifier);
  using Learned = FittedForest;

  int n_estimators = 100;  ///< The number of trees.
  Criterion criterion = Criterion::gini;
  std::optional<int> max_depth = {};
  int min_samples_split = 2;
  int min_samples_leaf = 1;
  MaxFeatures max_features = "sqrt";
  std::optional<int> max_leaf_nodes = {};
  bool bootstrap = true;   ///< Whether each tree draws its rows, or has them all.
  bool oob_score = false;  ///< Whether to score the rows that the trees left out.
  double ccp_alpha = 0;
  ClassWeight class_weight = "none";
  Seed seed = 0;

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const RandomForestClassifier> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// A random forest that predicts a number.
struct RandomForestRegressor {
  CAUCE_STEP(RandomForestRegressor);
  using Learned = FittedForest;

  int n_estimators = 100;
  std::optional<int> max_depth = {};
  int min_samples_split = 2;
  int min_samples_leaf = 1;
  MaxFeatures max_features = "all";
  std::optional<int> max_leaf_nodes = {};
  bool bootstrap = true;
  bool oob_score = false;
  double ccp_alpha = 0;
  Seed seed = 0;

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const RandomForestRegressor> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// Extremely randomised trees: each drawn column offers one random split, and the best of those is taken.
struct ExtraTreesClassifier {
  CAUCE_STEP(ExtraTreesClassifier);
  using Learned = FittedForest;

  int n_estimators = 100;
  Criterion criterion = Criterion::gini;
  std::optional<int> max_depth = {};
  int min_samples_split = 2;
  int min_samples_leaf = 1;
  MaxFeatures max_features = "sqrt";
  std::optional<int> max_leaf_nodes = {};
  bool bootstrap = false;
  bool oob_score = false;
  double ccp_alpha = 0;
  ClassWeight class_weight = "none";
  Seed seed = 0;

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const ExtraTreesClassifier> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// Extremely randomised trees that predict a number.
struct ExtraTreesRegressor {
  CAUCE_STEP(ExtraTreesRegressor);
  using Learned = FittedForest;

  int n_estimators = 100;
  std::optional<int> max_depth = {};
  int min_samples_split = 2;
  int min_samples_leaf = 1;
  MaxFeatures max_features = "all";
  std::optional<int> max_leaf_nodes = {};
  bool bootstrap = false;
  bool oob_score = false;
  double ccp_alpha = 0;
  Seed seed = 0;

  Traits traits() const;
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const ExtraTreesRegressor> steps, const Task& task,
                                                 const Table& table, Memo& memo);
};

/// What one tree of a fitted forest gives, laid out as Model::outputs. The forest's `decide` turns it into
/// predictions. Throws OptionError for any other model, or if there is no such tree.
Array<double> tree_outputs(const Model& forest, const Table& table, std::size_t tree);

}  // namespace cauce
