/// Multilayer perceptrons as pipeline steps. Their fitted form, DenseNetwork, predicts without LibTorch.
///
///     const Pipeline pipeline{prepare, MLPClassifier{.hidden_layer_sizes = {64, 32}, .dropout = 0.1}};
///     const Model model = pipeline.fit(train);
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/class_weight.hpp>
#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/split.hpp>

namespace cauce {

/// How a perceptron's weights follow their gradient.
enum class MLPSolver {
  adam,  ///< Adam, with its usual settings.
  sgd,   ///< Gradient descent with Nesterov's momentum.
};

/// A multilayer perceptron of any kind; use one of the three names below.
///
/// It standardises its numbers, and a quantity to predict, by itself. A category column, and a one-hot column
/// of more than `widest_one_hot` levels, gets a learned embedding. `statistics()` gives its losses by epoch.
template <Kind StepKind>
struct MLP {
  static constexpr std::string_view name = DenseNetwork::step_name(StepKind);
  /// The most levels of a one-hot column that enter as 0/1 features.
  static constexpr std::size_t widest_one_hot = 256;
  /// The most weights that a perceptron may have.
  static constexpr std::size_t max_weights = std::size_t{1} << 28;

  std::vector<std::size_t> hidden_layer_sizes = {100};  ///< The width of each hidden layer.
  Activation activation = Activation::relu;             ///< What follows each hidden layer.
  MLPSolver solver = MLPSolver::adam;                   ///< How the weights follow their gradient.
  double alpha = 1e-4;                                  ///< The strength of the L2 penalty.
  std::optional<std::size_t> batch_size = {};           ///< By default a 16th of the rows, from 8 to 200.
  double learning_rate_init = 1e-3;                     ///< The step size.
  double momentum = 0.9;                                ///< For the solver sgd.
  std::size_t max_iter = 200;                           ///< The most epochs.
  double tol = 1e-4;                                ///< The least fall in the loss that is an improvement.
  std::size_t n_iter_no_change = 10;                ///< Stop after this many epochs without one.
  bool early_stopping = true;                       ///< Judge by held-out rows, not by the training loss.
  double validation_fraction = 0.1;                 ///< The share of the rows that are held out.
  SplitBy validation_by = SplitBy::roles;           ///< What holding them out respects.
  double dropout = 0;                               ///< The share of hidden outputs zeroed in training.
  bool batch_norm = false;                          ///< Normalise each hidden layer's sums.
  std::optional<std::size_t> embedding_size = {};   ///< By default it grows with a column's levels, to 32.
  std::optional<std::size_t> embedding_layer = {};  ///< What `transform` gives; by default the last hidden.
  ClassWeight class_weight = "none";                ///< How much each class counts; not for a quantity.
  Seed seed = 0;                                    ///< For the split, first weights, order and dropout.

  using Learned = DenseNetwork;

  /// As for any step.
  Fitted<MLP> fit(const Task& task) const { return Fitted<MLP>{Step{*this}.fit(task)}; }
  FitOutput<> fit_transform(const Task& task) const { return Step{*this}.fit_transform(task); }

  static Traits traits() { return DenseNetwork::step_traits(StepKind); }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Predicts classes, by the cross-entropy.
using MLPClassifier = MLP<Kind::classifier>;
/// Predicts a quantity, by the squared error.
using MLPRegressor = MLP<Kind::regressor>;
/// Learns to predict the task's target, and hands a layer's output on to the next step.
using MLPTransformer = MLP<Kind::transformer>;

}  // namespace cauce
