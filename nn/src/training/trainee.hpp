// What the training loop does to a module and its optimiser. It keeps LibTorch's large headers out of the
// loop.
#pragma once

#include <cauce/nn/randomness.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/nn/weights.hpp>

#include "training/identity.hpp"

namespace cauce {

/// Moves the module's tensors. Throws OptionError if LibTorch cannot use the device.
void move_module(torch::nn::Module& module, at::Device device);

/// Puts the module in train mode or eval mode.
void set_training(torch::nn::Module& module, bool training);

/// A module with its optimiser, whose learning rates it puts back when it ends.
class Trainee {
 public:
  /// Throws OptionError if the optimiser holds none of the module's parameters.
  Trainee(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const TrainerOptions& options);
  Trainee(const Trainee&) = delete;
  Trainee& operator=(const Trainee&) = delete;
  ~Trainee();

  torch::nn::Module& module() const { return module_; }
  torch::optim::Optimizer& optimizer() const { return optimizer_; }

  /// The elements of all the parameters that are trained.
  std::size_t parameter_count() const;
  /// Whether it has a layer that normalises over the batch.
  bool has_batch_norm() const;
  /// Gives each KeyedRandomness in it a stream under this one.
  void key_randomness(const Random& random) const;
  /// Adds its layers and its optimiser.
  void identify(Identity& identity) const;
  /// The name of a parameter with an element that is not finite, if there is one.
  std::optional<std::string> broken_parameter() const;

  /// The learning rate of each group of parameters.
  std::vector<double> rates() const;
  void set_rates(std::span<const double> rates) const;
  /// Sets each rate to `factor` times what it was at the start.
  void scale_rates(double factor) const;

  void clear_gradients() const;
  /// Scales and clips the gradients.
  void finish_gradients(double scale) const;
  /// Takes a step. `closure` gives the loss to an optimiser that asks for it, as LBFGS does.
  void step(const std::function<at::Tensor()>& closure) const;

 private:
  torch::nn::Module& module_;
  torch::optim::Optimizer& optimizer_;
  const TrainerOptions& options_;
  std::vector<at::Tensor> parameters_;
  std::vector<double> first_rates_;
  std::vector<KeyedRandomness*> keyed_;
};

}  // namespace cauce
