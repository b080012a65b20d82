/// Where a network's random numbers come from: a key that the Trainer sets, or LibTorch's global generator.
///
///     struct NetImpl : torch::nn::Module, KeyedRandomness {
///       at::Tensor forward(at::Tensor x) { return keyed_dropout(x, is_training() ? 0.2 : 0, random); }
///     };
#pragma once

#include <ATen/core/Tensor.h>
#include <cauce/core/random.hpp>

#include <mutex>

namespace cauce {

/// A second base for a module that draws its own random numbers.
struct KeyedRandomness {
  /// Before each batch, the Trainer keys it by the seed, the batch's number and the module's place.
  Random random{0};
};

/// Zeroes each element with probability `p`, and scales up the others to make up for it.
at::Tensor keyed_dropout(const at::Tensor& values, double p, Random& random);

/// A float32 tensor of numbers that are uniform between -bound and bound.
at::Tensor keyed_uniform(at::IntArrayRef shape, double bound, Random& random);

/// Seeds LibTorch's global generators while it lives, and then puts them back as they were. Threads take
/// turns: another thread's scope waits for this one to end.
class TorchSeedScope {
 public:
  /// Covers the CPU's generator and that of `device`.
  explicit TorchSeedScope(Seed seed, at::Device device = at::kCPU);
  TorchSeedScope(const TorchSeedScope&) = delete;
  TorchSeedScope& operator=(const TorchSeedScope&) = delete;
  ~TorchSeedScope();

  /// The state of each generator.
  std::vector<at::Tensor> states() const;
  /// Puts the generators in those states.
  void set_states(const std::vector<at::Tensor>& states) const;

 private:
  std::scoped_lock<std::recursive_mutex> turn_;
  std::vector<at::Device> devices_;
  std::vector<at::Tensor> before_;
};

}  // namespace cauce
