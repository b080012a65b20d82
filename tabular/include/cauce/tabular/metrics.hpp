/// Scores for predictions. Each takes the true values first and, last, optional weights for the rows.
///
///     const double share_right = accuracy(test.target(), model.predict(test.features()));
///
/// Each throws DataError if there are no rows, the lengths differ, or a value is missing or infinite.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// One weight for each row, or none.
using Weights = std::span<const double>;

/// The share of rows whose label is right.
double accuracy(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean, over the classes in `truth`, of the share of their rows whose label is right.
double balanced_accuracy(const Column& truth, const Column& predicted, Weights weights = {});

/// How the scores of the classes that are true or predicted of some row become one.
enum class Averaging {
  macro,     ///< Each class counts the same.
  micro,     ///< Each row counts the same.
  weighted,  ///< Each class counts by its true rows.
};

/// The label of the one class to score, or how to average over all.
using ClassScope = std::variant<std::string, Averaging>;

/// Of the rows predicted as a class, the share that have it. With no such row it is 0, with a warning.
double precision(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights = {});

/// Of the rows that have a class, the share predicted as it. With no such row it is 0, with a warning.
double recall(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights = {});

/// The harmonic mean of precision and recall.
double f1(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights = {});

/// Matthews' correlation between the true and predicted labels. It is 0 if either are all the same.
double mcc(const Column& truth, const Column& predicted, Weights weights = {});

/// A row for each label: `label`, `precision`, `recall`, `f1`, and as `support` the weight of its true rows.
Table classification_report(const Column& truth, const Column& predicted, Weights weights = {});

/// How often each label was taken for each other.
struct ConfusionMatrix {
  /// The most labels that a confusion matrix may have.
  static constexpr std::size_t max_labels = 2000;

  Dictionary labels;           ///< The labels that are true or predicted of some row, sorted.
  std::vector<double> counts;  ///< A row for each true label, with the weight predicted as each label.

  /// The weight of the rows with this true label and this prediction.
  double operator()(std::string_view truth, std::string_view predicted) const;
  /// A column `truth`, then a column `predicted_<label>` for each label.
  Table table() const;
};

/// Counts each pair of true and predicted label.
ConfusionMatrix confusion_matrix(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean of -log p, where p is the probability given to the true label, and at least 2^-52.
/// `probabilities` has a column for each class, as Model::predict_proba gives; a label with no column has
/// probability 0.
double log_loss(const Column& truth, const Table& probabilities, Weights weights = {});

/// The chance that a `positive` row has a higher score than another row; a tie counts half. Unless there are
/// rows of both kinds it is NaN, with a warning.
double roc_auc(const Column& truth, const Column& scores, std::string_view positive, Weights weights = {});

/// The precision at each score, averaged by the recall gained there. With no `positive` row it is NaN, with a
/// warning.
double average_precision(const Column& truth, const Column& scores, std::string_view positive,
                         Weights weights = {});

/// The mean squared error of the probabilities given to `positive`.
double brier(const Column& truth, const Column& probabilities, std::string_view positive,
             Weights weights = {});

/// `threshold`, `false_positive_rate` and `true_positive_rate`: first with no row called positive, and no
/// threshold, then at each distinct score, from the highest down.
Table roc_curve(const Column& truth, const Column& scores, std::string_view positive, Weights weights = {});

/// `threshold`, `precision` and `recall` at each distinct score, from the highest down.
Table precision_recall_curve(const Column& truth, const Column& scores, std::string_view positive,
                             Weights weights = {});

/// For each of `bins` equal ranges of probability that has rows: their mean `probability`, their
/// `positive_share` and their `weight`.
Table calibration_curve(const Column& truth, const Column& probabilities, std::string_view positive,
                        std::size_t bins = 10, Weights weights = {});

/// The root of the mean squared error.
double rmse(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean squared error.
double mse(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean absolute error.
double mae(const Column& truth, const Column& predicted, Weights weights = {});

/// The median absolute error.
double median_ae(const Column& truth, const Column& predicted, Weights weights = {});

/// The largest absolute error of a row whose weight is above 0.
double max_error(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean absolute error as a share of the true value. Throws DataError if a true value is 0.
double mape(const Column& truth, const Column& predicted, Weights weights = {});

/// The share of the variance explained. If `truth` is constant, 1 for exact predictions and otherwise 0.
double r2(const Column& truth, const Column& predicted, Weights weights = {});

/// As `r2`, but a constant offset in the predictions costs nothing.
double explained_variance(const Column& truth, const Column& predicted, Weights weights = {});

}  // namespace cauce
