/// Histogram gradient boosting: small trees, each of which corrects the ones before it.
///
///     const auto model = HistGradientBoostingRegressor{.monotonic_cst = {"area:1"}}.fit(train);
///     fmt::print("{} rounds\n", model->rounds());
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/class_weight.hpp>
#include <cauce/tabular/split.hpp>
#include <cauce/tabular/tree.hpp>

namespace cauce {

/// What a boosted regressor minimises, and so what it predicts.
enum class BoostingLoss {
  squared_error,   ///< The mean.
  absolute_error,  ///< The median.
  quantile,        ///< The quantile that the option `quantile` names.
};

/// Whether boosting holds rows out, and stops when their loss no longer falls.
enum class EarlyStopping {
  automatic,  ///< With more than 10,000 rows.
  on,         ///< Always.
  off,        ///< Never.
};

/// What boosting learns.
struct FittedBoosting {
  Kind kind;               ///< A classifier turns its scores into probabilities.
  Array<double> baseline;  ///< The scores before any tree: one, or with 3 classes or more one for each.
  TreeEnsemble ensemble;   ///< Round after round, a tree for each score.
  /// With early stopping, the held-out loss before the first round and after each round that ran.
  Array<double> validation_loss = {};

  /// The trees.
  std::span<const Tree> trees() const { return ensemble.trees(); }
  /// The number of rounds kept. With early stopping, the last of them had the lowest held-out loss.
  std::size_t rounds() const { return trees().size() / baseline.size(); }
  /// Each input column's share of the gain of all splits.
  std::vector<double> feature_importances() const;

  Array<double> predict(const Table& table) const;
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static FittedBoosting load(const ArchiveReader& archive, const Signature& signature);
};

/// Boosting that minimises the log-loss.
struct HistGradientBoostingClassifier {
  CAUCE_STEP(HistGradientBoostingClassifier);
  using Learned = FittedBoosting;

  double learning_rate = 0.1;              ///< The share of each tree's correction that is applied.
  int max_iter = 100;                      ///< The most rounds.
  std::optional<int> max_leaf_nodes = 31;  ///< The most leaves in a tree; the best splits come first.
  std::optional<int> max_depth = {};       ///< The most tests on the way to a leaf.
  int min_samples_leaf = 20;               ///< The fewest rows in a leaf.
  double l2_regularization = 0;            ///< Shrinks the values of light leaves.
  double max_features = 1;                 ///< The share of the columns that each node chooses from.
  double subsample = 1;                    ///< The chance that a row takes part in a round.
  int max_bins = 255;                      ///< The most bins in a column, besides one for missing cells.
  Names monotonic_cst = {};  ///< `column:1` if the output may only rise with it, or `column:-1`.
  EarlyStopping early_stopping = EarlyStopping::automatic;  ///< Whether to hold rows out.
  double validation_fraction = 0.1;                         ///< The share that is held out.
  SplitBy validation_by = SplitBy::roles;                   ///< What that split respects.
  int n_iter_no_change = 10;          ///< Stops after this many rounds without a better held-out loss.
  double tol = 1e-7;                  ///< The least gain that counts, as a share of the loss with no trees.
  ClassWeight class_weight = "none";  ///< How much each class counts.
  Seed seed = 0;                      ///< Draws the rows, the columns and the held-out split.

  static Traits traits();
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const HistGradientBoostingClassifier> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// Boosting that predicts a number. Its other options are the classifier's.
struct HistGradientBoostingRegressor {
  CAUCE_STEP(HistGradientBoostingRegressor);
  using Learned = FittedBoosting;

  BoostingLoss loss = BoostingLoss::squared_error;  ///< What it minimises.
  double quantile = 0.5;                            ///< For the quantile loss, which one.
  double learning_rate = 0.1;
  int max_iter = 100;
  std::optional<int> max_leaf_nodes = 31;
  std::optional<int> max_depth = {};
  int min_samples_leaf = 20;
  double l2_regularization = 0;
  double max_features = 1;
  double subsample = 1;
  int max_bins = 255;
  Names monotonic_cst = {};
  EarlyStopping early_stopping = EarlyStopping::automatic;
  double validation_fraction = 0.1;
  SplitBy validation_by = SplitBy::roles;
  int n_iter_no_change = 10;
  double tol = 1e-7;
  Seed seed = 0;

  static Traits traits();
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const HistGradientBoostingRegressor> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// Calls `visit(round, outputs)` with what a fitted boosting model gives after each round, counted from 1.
/// The model's `decide` and `probabilities` read those outputs. Throws OptionError for any other model.
void staged_outputs(const Model& boosting, const Table& table,
                    const std::function<void(std::size_t, const Array<double>&)>& visit);

}  // namespace cauce
