/// A module's weights in one file with all else that predicting needs.
///
///     save_network("digits.cauce", *net, {.transform = inference, .labels = classes});
///     const auto [preparation, transform, labels] = load_network("digits.cauce", *net);
#pragma once

#include <cauce/data/augmentation.hpp>
#include <cauce/nn/weights.hpp>
#include <cauce/tabular/builtin_steps.hpp>

namespace cauce {

/// What comes before and after a module.
struct NetworkContext {
  std::optional<Model> preparation = {};             ///< Turns raw rows into its features.
  std::optional<InferenceTransform> transform = {};  ///< Turns a raw image or series into its input.
  Classes labels = {};                               ///< What its scores stand for.
};

/// Writes the file atomically, with a checksum.
void save_network(const std::filesystem::path& path, const torch::nn::Module& module,
                  const NetworkContext& context = {});

/// Loads the weights into a module of the same architecture, and puts it in eval mode. Throws FileError if
/// the file is damaged or does not fit, and then leaves the module as it was.
NetworkContext load_network(const std::filesystem::path& path, torch::nn::Module& module,
                            const Registry& registry = builtin_steps());

}  // namespace cauce
