// What the perceptrons and the adapter for a user's module share: their options of training, and its course.
#pragma once

#include <cauce/nn/module_step.hpp>
#include <cauce/nn/trainer_options.hpp>

#include "steps/encoding.hpp"

namespace torch::optim {
class Optimizer;
}

namespace cauce {

/// Declares the members that an MLP and a ModuleTraining both have.
template <class Step>
void declare_training(Options& options, Step& step) {
  options.add("batch_size", step.batch_size, at_least(1),
              "Rows to a step; none is a 16th of them, from 8 to 200");
  options.add("learning_rate_init", step.learning_rate_init, above(0), "The step size");
  options.add("max_iter", step.max_iter, at_least(1), "The most epochs");
  options.add("tol", step.tol, at_least(0), "The least fall in the loss that is an improvement");
  options.add("n_iter_no_change", step.n_iter_no_change, at_least(1),
              "Stop after this many epochs without one");
  options.add("early_stopping", step.early_stopping,
              "Judge epochs by held-out rows, not by the training loss");
  options.add("validation_fraction", step.validation_fraction, above(0).below(1),
              "The share of rows held out");
  options.add("validation_by", step.validation_by, {"roles", "chance", "classes", "group", "time"},
              "What holding them out respects");
  options.add("seed", step.seed, "Seeds the split, the first weights, the order and dropout");
}

/// Whether a step of this kind learns the task's target as classes.
bool learns_classes(const Task& task, Kind kind, std::string_view step_name);

/// A task's encoded rows, split and ready to train on.
class Fitting {
 public:
  /// The mean loss of a batch of encoded rows.
  using Objective = std::function<BatchLoss(const at::Tensor& rows)>;

  Fitting(const Task& task, const Encoding& encoding, std::span<const double> weights,
          const ModuleTraining& plan, std::string_view step_name);

  /// The rows to a step.
  std::size_t batch_size() const { return batch_size_; }

  /// Trains, leaves the module at its best epoch, and returns each epoch's losses.
  Table train(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const Objective& objective,
              bool uses_global_generator) const;

 private:
  ModuleTraining plan_;
  Fold fold_;
  std::size_t batch_size_;
  at::Tensor rows_;
};

}  // namespace cauce
