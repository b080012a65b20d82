/// Scores from rows that a fit never saw. Every step of a pipeline is fitted inside each fold.
///
///     const CrossValidation result = cross_validate(pipeline, task, {.cv = 10, .metrics = {"f1",
///     "roc_auc"}}); fmt::print("{}\n{}\n", result, result.mean("f1"));
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/scorer.hpp>

namespace cauce {

/// How to cross-validate.
struct CrossValidationOptions {
  Splitter cv = {};                  ///< A splitter, or a number of folds that follow the task's roles.
  std::vector<Scorer> metrics = {};  ///< By default, the usual ones for the estimator's kind.
  bool train_scores = false;         ///< Whether to score the training rows too, as `train_<metric>`.
  bool keep_models = false;          ///< Whether to keep each fold's fitted model.
};

/// How an estimator did, fold by fold.
struct CrossValidation {
  /// A row for each fold: `fold`, `train_rows`, `test_rows`, each score, `fit_seconds` and `score_seconds`.
  Table folds;
  Names scores;                    ///< The names of the columns of scores.
  std::vector<Model> models = {};  ///< If they were kept.

  /// The mean of a score over the folds. It is NaN if any fold's is.
  double mean(std::string_view score) const;
  /// Its standard deviation over the folds, as NumPy's `std` gives it.
  double deviation(std::string_view score) const;
};

/// Fits and scores the estimator on each fold, in parallel. The task's weights count in both.
CrossValidation cross_validate(const Step& estimator, const Task& task,
                               const CrossValidationOptions& options = {});

/// Each score's mean and deviation as aligned text. It lets fmt print the result.
std::string format_as(const CrossValidation& result);

/// What each row got from a fit without it.
struct OutOfFold {
  Rows rows;          ///< The rows that were tested, fold after fold.
  Outcomes outcomes;  ///< Theirs. A class that a fold was trained without has probability 0 there.
};

/// The out-of-fold outcomes, to score as a whole or to compare with another estimator's.
OutOfFold out_of_fold(const Step& estimator, const Task& task, const Splitter& cv = {});

/// For each row of the task, in order: its ids, `prediction` and, for each class, `probability_<label>`. They
/// are missing for a row that no fold tests. Throws DataError if the folds test a row twice.
Table cross_val_predict(const Step& estimator, const Task& task, const Splitter& cv = {});

/// How to draw a learning or validation curve.
struct CurveOptions {
  Splitter cv = {};                   ///< The folds.
  std::optional<Scorer> metric = {};  ///< By default, log_loss or rmse.
};

/// Cross-validates on these shares of each fold's training rows: the latest rows if the task has a time, and
/// otherwise a spread that keeps the mix of classes. It gives `train_rows`, then `train_mean`, `train_std`,
/// `test_mean` and `test_std`.
Table learning_curve(const Step& estimator, const Task& task,
                     const std::vector<double>& shares = {0.1, 0.325, 0.55, 0.775, 1},
                     const CurveOptions& options = {});

/// Cross-validates with each of the values of one option. It gives `value`, then the same four columns.
Table validation_curve(const Step& estimator, const Task& task, std::string_view path,
                       const std::vector<Value>& values, const CurveOptions& options = {});

/// How to measure permutation importance.
struct PermutationOptions {
  std::optional<Scorer> metric = {};  ///< By default, log_loss or rmse.
  std::size_t n_repeats = 5;          ///< How often each column is shuffled.
  Seed seed = 0;                      ///< Seeds the shuffles.
};

/// For each input `column`, as `importance` how much worse the fitted model scores on the task when that
/// column is shuffled, and its `std` over the repeats. Use rows that the model was not fitted on.
Table permutation_importance(const Model& model, const Task& task, const PermutationOptions& options = {});

}  // namespace cauce
