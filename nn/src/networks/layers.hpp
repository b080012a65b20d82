// What the ready-made modules are built from. LibTorch's own layers would draw from its global generator.
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/nn/randomness.hpp>

#include <torch/nn/module.h>

namespace cauce {

/// Registers a submodule that only holds parameters.
inline torch::nn::Module& add_part(torch::nn::Module& parent, const std::string& name) {
  return *parent.register_module(name, std::make_shared<torch::nn::Module>(name));
}

/// Registers a parameter that starts as PyTorch's would: uniform within 1 over the root of `fan`.
inline at::Tensor add_uniform(torch::nn::Module& part, const std::string& name, at::IntArrayRef shape,
                              std::int64_t fan, Random& random) {
  return part.register_parameter(name, keyed_uniform(shape, 1 / std::sqrt(fan), random));
}

/// Registers the linear layer `head`, and returns its weight and its bias.
inline std::vector<at::Tensor> add_head(torch::nn::Module& parent, std::int64_t inputs, std::int64_t outputs,
                                        Random& random) {
  torch::nn::Module& head = add_part(parent, "head");
  return {add_uniform(head, "weight", {outputs, inputs}, inputs, random),
          add_uniform(head, "bias", {outputs}, inputs, random)};
}

/// Prints a module's name and options.
template <class Settings>
void print_options(std::ostream& stream, std::string_view name, Settings settings) {
  Options options{name};
  settings.declare(options);
  stream << name;
  for (const Setting& setting : options.settings())
    stream << ' ' << setting.name << '=' << to_string(setting.value);
}

}  // namespace cauce
