/// All the usual scores of a fitted model, in one call.
///
///     const Evaluation result = evaluate(model, test);
///     fmt::print("{}\n", result);
///     const double loss = result["log_loss"];
#pragma once

#include <cauce/tabular/metrics.hpp>
#include <cauce/tabular/scorer.hpp>

namespace cauce {

/// A metric's name and value. A loss is never negated.
struct Score {
  std::string metric;
  double value = 0;
};

/// How a model did on some rows.
struct Evaluation {
  std::size_t rows = 0;  ///< How many rows were scored.
  /// accuracy, balanced_accuracy, log_loss and, of two classes, roc_auc; or rmse, mae and r2. Then any
  /// others.
  std::vector<Score> scores = {};
  /// For a classifier, unless it has too many labels.
  std::optional<ConfusionMatrix> confusion = {};
  /// The positive label, if a score depends on it.
  std::string positive = {};

  /// The value of a metric. Throws OptionError if it is not among the scores.
  double operator[](std::string_view metric) const;
};

/// Scores the model on the task's rows, with the task's weights. It warns of labels that the model never saw.
/// It gives the usual scores, and those of `more` metrics.
Evaluation evaluate(const Model& model, const Task& task, const std::vector<Scorer>& more = {});

/// The same on a table, which has the target and, if it has that column, the weight that the model was fitted
/// with.
Evaluation evaluate(const Model& model, const Table& table, const std::vector<Scorer>& more = {});

/// The scores and the confusion matrix as aligned text. It lets fmt print an evaluation.
std::string format_as(const Evaluation& evaluation);

}  // namespace cauce
