// What the tests of training share.
#pragma once

#include <cauce/data/table_dataset.hpp>
#include <cauce/data/tensor_dataset.hpp>
#include <cauce/nn.hpp>

#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/dropout.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/adam.h>
#include <torch/optim/sgd.h>
#include <torch/utils.h>

// LibTorch's logging has a macro of this name.
#undef CHECK
#include "support/helpers.hpp"

namespace cauce::testing {

/// The largest absolute difference between elements; infinite if the shapes differ.
inline double gap(const at::Tensor& a, const at::Tensor& b) {
  return a.sizes() == b.sizes() ? (a - b).abs().max().item<double>()
                                : std::numeric_limits<double>::infinity();
}

/// The same over all parameters and buffers.
inline double gap(const torch::nn::Module& a, const torch::nn::Module& b) {
  double sum = 0;
  for (const auto& [name, tensor] : state_dict(a)) sum += gap(tensor, state_dict(b).at(name));
  return sum;
}

/// Seeded rows of 3 features, and a column of targets.
inline TensorDataset<2> line_data(std::int64_t rows, Seed seed = 1) {
  Random random{seed};
  const at::Tensor x = keyed_uniform({rows, 3}, 1, random);
  return TensorDataset{x, x.sum(1, true)};
}

/// A network for `line_data`, with the same first weights each time.
inline torch::nn::Sequential small_net(double dropout = 0, std::int64_t width = 5) {
  torch::manual_seed(3);
  return torch::nn::Sequential{torch::nn::Linear{3, width}, torch::nn::Tanh{}, torch::nn::Dropout{dropout},
                               torch::nn::Linear{width, 1}};
}

}  // namespace cauce::testing
