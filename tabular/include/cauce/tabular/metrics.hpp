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

/// The mean of -log p, where p is the probability given to the true label, and at least 2^-52.
/// `probabilities` has a column for each class, as Model::predict_proba gives; a label with no column has
/// probability 0.
double log_loss(const Column& truth, const Table& probabilities, Weights weights = {});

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

/// The root of the mean squared error.
double rmse(const Column& truth, const Column& predicted, Weights weights = {});

/// The mean absolute error.
double mae(const Column& truth, const Column& predicted, Weights weights = {});

/// The share of the variance explained. If `truth` is constant, 1 for exact predictions and otherwise 0.
double r2(const Column& truth, const Column& predicted, Weights weights = {});

}  // namespace cauce
