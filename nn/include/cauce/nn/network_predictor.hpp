/// A network in a service: from the one file that training saved, to answers for raw sequences and images.
///
///     const NetworkPredictor predictor{"digits.cauce"};
///     const NetworkPrediction answer = predictor.predict(std::as_bytes(std::span{png}));
#pragma once

#include <cauce/data/padding.hpp>
#include <cauce/nn/network_file.hpp>

namespace cauce {

/// The modules that a network file may name.
class NetworkRegistry {
 public:
  /// A module with no weights yet. Its functions take one sample, and give a batch of one.
  struct Rebuilt {
    std::shared_ptr<torch::nn::Module> module;
    std::function<at::Tensor(const at::Tensor&)> forward;
    std::function<at::Tensor(const at::Tensor&)> embed = {};  ///< Empty if the module has no `embed`.
  };

  /// A copy that also knows the module M. Its `forward`, and its `embed` if it has one, take a tensor or a
  /// Padded batch. Several threads will call them at once, in eval mode.
  template <NamedNetwork M>
  NetworkRegistry with() const {
    NetworkRegistry more = *this;
    more.makers_[std::string{M::network_name}] = [](std::span<const Setting> settings) {
      const std::shared_ptr<M> module = make<M>(settings);
      Rebuilt rebuilt{module, [module](const at::Tensor& x) { return module->forward(batch_for<M>(x)); }};
      if constexpr (requires(const at::Tensor& x) { module->embed(batch_for<M>(x)); })
        rebuilt.embed = [module](const at::Tensor& x) { return module->embed(batch_for<M>(x)); };
      return rebuilt;
    };
    return more;
  }

  /// The module that `architecture` describes. Throws OptionError for an unknown name or option.
  Rebuilt rebuild(const Architecture& architecture) const;

 private:
  template <class M>
  static std::shared_ptr<M> make([[maybe_unused]] std::span<const Setting> settings) {
    if constexpr (HasOptions<M>) {
      std::remove_cvref_t<decltype(std::declval<const M&>().options())> chosen;
      Options options{M::network_name};
      chosen.declare(options);
      for (const Setting& setting : settings) options.set(setting.name, setting.value);
      return std::make_shared<M>(chosen);
    } else {
      return std::make_shared<M>();
    }
  }

  template <class M>
  static auto batch_for(const at::Tensor& sample) {
    if constexpr (requires(M& module, const Padded& batch) { module.forward(batch); }) {
      return cauce::pad(std::vector{sample});
    } else {
      return sample.unsqueeze(0);
    }
  }

  std::map<std::string, std::function<Rebuilt(std::span<const Setting>)>> makers_;
};

/// SequenceClassifier and ConvNet.
const NetworkRegistry& builtin_networks();

/// A network's answer for one input.
struct NetworkPrediction {
  std::vector<float> scores;  ///< What the module gave.
  std::vector<double> probabilities =
      {};                  ///< If the file has labels, one for each. A lone score is log-odds.
  std::string label = {};  ///< The likeliest of them.
};

/// Applies a network file's preparation, contract and transform, and then its module. It is immutable, so any
/// number of threads may share one.
class NetworkPredictor {
 public:
  /// A table with a row for each step of one sequence, in order; the contents of a JPEG or PNG file; or an
  /// image or series that is already decoded.
  using Input = std::variant<Table, std::span<const std::byte>, Raster>;

  /// Throws FileError if the file is damaged, or names a module or step that the registries lack.
  explicit NetworkPredictor(const std::filesystem::path& path,
                            const NetworkRegistry& networks = builtin_networks(),
                            const Registry& steps = builtin_steps());

  /// What the file has around the module.
  const NetworkContext& context() const { return context_; }

  /// Both throw DataError for input that is corrupt, breaks the contract, or does not suit the module.
  NetworkPrediction predict(const Input& input) const;
  /// The module's embedding, which `embedding_table` turns into a row. Throws OptionError if it has none.
  std::vector<float> embed(const Input& input) const;

 private:
  Raster raster_of(const Input& input) const;
  std::vector<float> run(const std::function<at::Tensor(const at::Tensor&)>& function,
                         const Input& input) const;

  NetworkRegistry::Rebuilt network_;
  NetworkContext context_;
};

}  // namespace cauce
