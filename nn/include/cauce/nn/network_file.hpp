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

/// What rebuilds a module.
struct Architecture {
  std::string name = {};              ///< Its `network_name`; empty if it has none.
  std::vector<Setting> options = {};  ///< Those of its constructor.
};

/// A module that a NetworkPredictor can rebuild from its file.
template <class M>
concept NamedNetwork = requires { std::string_view{M::network_name}; };

/// A module whose `options()` gives the struct that it was constructed from, which has a `declare` as a step
/// does. Any other is constructed from nothing.
template <class M>
concept HasOptions = requires(const M& module) { module.options(); };

/// Writes the file atomically, with a checksum.
void save_network(const std::filesystem::path& path, const torch::nn::Module& module,
                  const NetworkContext& context = {}, const Architecture& architecture = {});

/// The same, with the module's own architecture.
template <NamedNetwork M>
void save_network(const std::filesystem::path& path, const M& module, const NetworkContext& context = {}) {
  Architecture architecture{std::string{M::network_name}};
  if constexpr (HasOptions<M>) {
    auto chosen = module.options();
    Options options{M::network_name};
    chosen.declare(options);
    architecture.options = options.settings();
  }
  save_network(path, module, context, architecture);
}

/// Loads the weights into a module of the same architecture, and puts it in eval mode. Throws FileError if
/// the file is damaged or does not fit, and then leaves the module as it was.
NetworkContext load_network(const std::filesystem::path& path, torch::nn::Module& module,
                            const Registry& registry = builtin_steps());
/// The same for the module that `module_for` gives, once the file has said which it holds.
NetworkContext load_network(const std::filesystem::path& path, const Registry& registry,
                            const std::function<torch::nn::Module&(const Architecture&)>& module_for);

}  // namespace cauce
