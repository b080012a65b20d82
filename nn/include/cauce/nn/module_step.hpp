/// Your own torch::nn module as a pipeline step.
///
///     struct Gated : torch::nn::Module {
///       static constexpr std::string_view step_name = "Gated";
///       Gated(std::int64_t inputs, std::int64_t outputs);
///       at::Tensor forward(const at::Tensor& x);
///     };
///     const Model model = Pipeline{prepare, ModuleClassifier<Gated>{}}.fit(train);
///     const Model loaded = load_model(path, builtin_steps().with<ModuleClassifier<Gated>>());
#pragma once

#include <ATen/core/Tensor.h>
#include <cauce/core/step.hpp>
#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/split.hpp>

#include <algorithm>
#include <array>

namespace torch::nn {
class Module;
}

namespace cauce {

/// How a module is trained, with Adam. Each option is as in MLP.
struct ModuleTraining {
  std::optional<std::size_t> batch_size = {};
  double learning_rate_init = 1e-3;
  std::size_t max_iter = 200;
  double tol = 1e-4;
  std::size_t n_iter_no_change = 10;
  bool early_stopping = true;
  double validation_fraction = 0.1;
  SplitBy validation_by = SplitBy::roles;
  Seed seed = 0;
  double weight_decay = 0;  ///< Adam's L2 penalty, on every parameter.

  /// Declares the options.
  void declare(Options& options);
};

namespace detail {

/// A module of any type.
struct AnyNet {
  std::shared_ptr<torch::nn::Module> module;
  std::function<at::Tensor(const at::Tensor&)> forward;
  std::function<at::Tensor(const at::Tensor&)> embed;
};

/// A type of module.
struct NetType {
  std::string_view step_name;
  AnyNet (*make)(std::int64_t inputs, std::int64_t outputs);
};

/// A trained module, with the scaling of its inputs.
class FittedModule {
 public:
  FittedModule(const NetType& type, Kind kind, const Task& task, const ModuleTraining& plan);
  FittedModule(const NetType& type, const ArchiveReader& archive, const Signature& signature);

  /// The module, in eval mode.
  const torch::nn::Module& module() const { return *net_.module; }

  Array<double> predict(const Table& table) const;
  Table transform(const Table& table) const;
  Table statistics(const Signature& /*signature*/) const { return history_; }
  void save(ArchiveWriter& archive) const;

 private:
  void make(const NetType& type, Seed seed);
  at::Tensor scores_of(const at::Tensor& inputs) const;
  at::Tensor in_batches(const Table& table, const std::function<at::Tensor(const at::Tensor&)>& apply) const;

  std::string_view step_name_;
  Standardization features_;
  Standardization target_;
  std::int64_t outputs_ = 1;
  AnyNet net_;
  Table history_;
};

/// The exemptions of a step that runs on LibTorch.
Traits module_traits(Kind kind);

/// `Net::step_name`, then "Transformer", "Classifier" or "Regressor".
template <class Net, Kind StepKind>
inline constexpr auto module_step_name = [] {
  constexpr std::array<std::string_view, 3> suffixes{"Transformer", "Classifier", "Regressor"};
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes the template's argument for one.
  constexpr std::string_view suffix = suffixes[static_cast<std::size_t>(StepKind)];
  std::array<char, Net::step_name.size() + suffix.size()> text{};
  std::ranges::copy(suffix, std::ranges::copy(Net::step_name, text.begin()).out);
  return text;
}();

}  // namespace detail

/// Trains a `Net{inputs, outputs}` on the standardised features. It has one output for a quantity or for two
/// classes, and otherwise a raw score for each class. If it has `embed(x)`, that is what `transform` gives;
/// if not, its outputs are.
template <class Net, Kind StepKind>
struct ModuleStep {
  static constexpr std::string_view name{detail::module_step_name<Net, StepKind>.data(),
                                         detail::module_step_name<Net, StepKind>.size()};

  ModuleTraining training = {};  ///< Its options.

  /// The trained module.
  struct Learned : detail::FittedModule {
    using FittedModule::FittedModule;
    static Learned load(const ArchiveReader& archive, const Signature& signature) {
      return {{name, ModuleStep::make}, archive, signature};
    }
  };

  /// As for any step.
  Fitted<ModuleStep> fit(const Task& task) const { return Fitted<ModuleStep>{Step{*this}.fit(task)}; }
  FitOutput<> fit_transform(const Task& task) const { return Step{*this}.fit_transform(task); }

  static Traits traits() { return detail::module_traits(StepKind); }
  void declare(Options& options) { training.declare(options); }
  Learned learn(const Task& task) const { return {{name, make}, StepKind, task, training}; }

 private:
  static detail::AnyNet make(std::int64_t inputs, std::int64_t outputs) {
    const auto net = std::make_shared<Net>(inputs, outputs);
    const auto forward = [net](const at::Tensor& x) -> at::Tensor { return net->forward(x); };
    if constexpr (requires(at::Tensor x) { net->embed(x); }) {
      return {net, forward, [net](const at::Tensor& x) -> at::Tensor { return net->embed(x); }};
    } else {
      return {net, forward, forward};
    }
  }
};

/// The three kinds.
template <class Net>
using ModuleClassifier = ModuleStep<Net, Kind::classifier>;
template <class Net>
using ModuleRegressor = ModuleStep<Net, Kind::regressor>;
template <class Net>
using ModuleTransformer = ModuleStep<Net, Kind::transformer>;

}  // namespace cauce
