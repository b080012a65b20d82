/// Losses that know how many rows they average over, so that an epoch's loss is not a mean of means.
///
///     Trainer trainer{net, adam, CrossEntropy{}};
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace cauce {

/// The loss of one batch.
struct BatchLoss {
  at::Tensor value;        ///< The mean, as a scalar.
  double weight = 1;       ///< What it is the mean over: rows, their total weight, tokens or sequences.
  at::Tensor output = {};  ///< For the trainer's metrics; the first dimension counts what is scored.
  at::Tensor target = {};  ///< The same.
  /// Adds the gradient of `scale * value` to the parameters, for a model that does without autograd.
  std::function<void(double scale)> backward = {};
};

/// The loss for classes. The output is either rows x classes of raw scores, with class codes or probabilities
/// as targets, or one raw score a row, with targets from 0 to 1.
struct CrossEntropy {
  double label_smoothing = 0;  ///< The share of each target that is spread over all classes.

  /// One loss for each row.
  at::Tensor operator()(const at::Tensor& output, const at::Tensor& target) const;
};

/// The loss for quantities. Output and target have one shape, except that a lone column matches a vector.
struct SquaredError {
  /// One loss for each number.
  at::Tensor operator()(const at::Tensor& output, const at::Tensor& target) const;
};

/// The mean of `losses`, which are one scalar or have a first dimension of `rows`. `weights` may be
/// undefined, and need a loss for each row.
BatchLoss mean_over_rows(const at::Tensor& losses, std::int64_t rows, const at::Tensor& weights = {});

/// Throws DataError if a loss that compares the two element by element would broadcast one over the other.
void require_no_broadcast(const at::Tensor& output, const at::Tensor& target);

/// A score that the trainer computes once an epoch, on all the validation rows together.
struct Metric {
  std::string name;  ///< Its column in the history is `validation_<name>`.
  std::function<double(const at::Tensor& output, const at::Tensor& target)> score;
  bool maximize = true;  ///< Whether more is better.
};

/// The share of rows whose likeliest class is right, for the outputs and targets of CrossEntropy. Each row
/// counts once.
Metric accuracy_metric();

namespace detail {

/// The mean of one of cauce's losses. On the CPU it comes with its gradient from one pass, without autograd.
BatchLoss mean_loss(const CrossEntropy& loss, const at::Tensor& output, const at::Tensor& target,
                    const at::Tensor& weights);
BatchLoss mean_loss(const SquaredError& loss, const at::Tensor& output, const at::Tensor& target,
                    const at::Tensor& weights);

/// The mean of any other loss.
template <class Loss>
  requires(!std::same_as<std::remove_const_t<Loss>, CrossEntropy> &&
           !std::same_as<std::remove_const_t<Loss>, SquaredError>)
BatchLoss mean_loss(Loss& loss, const at::Tensor& output, const at::Tensor& target,
                    const at::Tensor& weights) {
  require_no_broadcast(output, target);
  return mean_over_rows(loss(output, target), target.size(0), weights);
}

}  // namespace detail

}  // namespace cauce
