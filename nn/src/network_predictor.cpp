#include <cauce/core/error.hpp>
#include <cauce/data/image_bytes.hpp>
#include <cauce/data/image_datasets.hpp>
#include <cauce/nn/network_predictor.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>

namespace cauce {

NetworkRegistry::Rebuilt NetworkRegistry::rebuild(const Architecture& architecture) const {
  if (const auto maker = makers_.find(architecture.name); maker != makers_.end())
    return maker->second(architecture.options);
  if (architecture.name.empty()) throw OptionError{"its module has no network_name, so it cannot be rebuilt"};
  throw OptionError{"its module '{}' is not registered; pass builtin_networks().with<YourModule>()",
                    architecture.name};
}

const NetworkRegistry& builtin_networks() {
  static const NetworkRegistry registry =
      NetworkRegistry{}.with<SequenceClassifierImpl>().with<ConvNetImpl>();
  return registry;
}

NetworkPredictor::NetworkPredictor(const std::filesystem::path& path, const NetworkRegistry& networks,
                                   const Registry& steps) {
  context_ = load_network(path, steps, [&](const Architecture& architecture) -> torch::nn::Module& {
    network_ = networks.rebuild(architecture);
    return *network_.module;
  });
}

Raster NetworkPredictor::raster_of(const Input& input) const {
  if (const auto* raster = std::get_if<Raster>(&input)) return *raster;
  if (const auto* steps = std::get_if<Table>(&input)) {
    if (!context_.preparation)
      throw DataError{"the network has no preparation to find a table's columns; pass a Raster"};
    if (steps->rows() == 0) throw DataError{"the sequence has no steps"};
    return series_of(to_tensor(context_.preparation->transform(*steps)));
  }
  const auto* contract =
      context_.transform ? std::get_if<ImageContract>(&context_.transform->contract()) : nullptr;
  const bool is_grey = contract != nullptr && contract->channels == 1;
  return decode_image(std::get<std::span<const std::byte>>(input), {.channels = is_grey ? 1 : 3});
}

std::vector<float> NetworkPredictor::run(const std::function<at::Tensor(const at::Tensor&)>& function,
                                         const Input& input) const try {
  const c10::InferenceMode no_gradients;
  const Raster raster = raster_of(input);
  const Array<float> outputs =
      to_array<float>(function(context_.transform ? (*context_.transform)(raster) : to_tensor(raster)));
  if (!std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); }))
    throw DataError{"the network gave NaN or infinity; the input has such a value, or one too large"};
  return {outputs.begin(), outputs.end()};
} catch (const c10::Error& error) {
  throw DataError{"the input does not suit the network: {}", error.what_without_backtrace()};
}

NetworkPrediction NetworkPredictor::predict(const Input& input) const {
  NetworkPrediction prediction{run(network_.forward, input)};
  auto& [scores, probabilities, label] = prediction;
  if (context_.labels.size() == 0) return prediction;
  if (detail::classes_scored(scores.size()) != context_.labels.size())
    throw DataError{"the network gave {} scores, but its file has {} labels", scores.size(),
                    context_.labels.size()};
  probabilities.resize(context_.labels.size());
  detail::softmax_rows(scores.data(), 1, scores.size(), probabilities.data(), 1);
  label = context_.labels.names()[std::ranges::max_element(probabilities) - probabilities.begin()];
  return prediction;
}

std::vector<float> NetworkPredictor::embed(const Input& input) const {
  if (!network_.embed) throw OptionError{"the network's module has no embed"};
  return run(network_.embed, input);
}

}  // namespace cauce
