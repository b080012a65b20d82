#include "optimizers/optimizers.hpp"

#include <cauce/core/error.hpp>
#include <cauce/data/tensors.hpp>
#include <cauce/nn/fused_step.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <torch/optim/adagrad.h>
#include <torch/optim/adam.h>
#include <torch/optim/adamw.h>
#include <torch/optim/lbfgs.h>
#include <torch/optim/rmsprop.h>
#include <torch/optim/sgd.h>

#include "optimizers/update_kernels.hpp"

namespace cauce {
namespace {

namespace optim = torch::optim;

template <class SettingsType, class StateType>
struct Family {
  using Settings = SettingsType;
  using State = StateType;
  std::string_view name;
};

/// Calls `visit(family)` if the optimiser is exactly one of these; a subclass may step in its own way.
template <class Visit>
bool visit_family(const optim::Optimizer& optimizer, const Visit& visit) {
  const auto attempt = [&](const std::type_info& type, auto family) {
    if (typeid(optimizer) != type) return false;
    visit(family);
    return true;
  };
  return attempt(typeid(optim::Adam), Family<optim::AdamOptions, optim::AdamParamState>{"Adam"}) ||
         attempt(typeid(optim::AdamW), Family<optim::AdamWOptions, optim::AdamWParamState>{"AdamW"}) ||
         attempt(typeid(optim::SGD), Family<optim::SGDOptions, optim::SGDParamState>{"SGD"}) ||
         attempt(typeid(optim::RMSprop),
                 Family<optim::RMSpropOptions, optim::RMSpropParamState>{"RMSprop"}) ||
         attempt(typeid(optim::Adagrad), Family<optim::AdagradOptions, optim::AdagradParamState>{"Adagrad"});
}

// Calls `visit(name, object.name())` if the object has that member.
#define CAUCE_VISIT(name) \
  if constexpr (requires { object.name(); }) visit(#name, object.name())

void visit_settings(const auto& object, const auto& visit) {
  CAUCE_VISIT(betas);
  CAUCE_VISIT(eps);
  CAUCE_VISIT(weight_decay);
  CAUCE_VISIT(amsgrad);
  CAUCE_VISIT(momentum);
  CAUCE_VISIT(dampening);
  CAUCE_VISIT(nesterov);
  CAUCE_VISIT(alpha);
  CAUCE_VISIT(centered);
  CAUCE_VISIT(lr_decay);
}

void visit_tensors(auto& object, const auto& visit) {
  CAUCE_VISIT(exp_avg);
  CAUCE_VISIT(exp_avg_sq);
  CAUCE_VISIT(max_exp_avg_sq);
  CAUCE_VISIT(momentum_buffer);
  CAUCE_VISIT(square_avg);
  CAUCE_VISIT(grad_avg);
  CAUCE_VISIT(sum);
}

#undef CAUCE_VISIT

/// Calls `visit(position, parameter, options)` for each parameter.
template <class Settings>
void for_each_parameter(const optim::Optimizer& optimizer, const auto& visit) {
  for (std::size_t position = 0; const optim::OptimizerParamGroup& group : optimizer.param_groups()) {
    for (const at::Tensor& parameter : group.params())
      visit(position++, parameter, static_cast<const Settings&>(group.options()));
  }
}

/// The tensors that an optimiser with these options must keep for a parameter.
bool is_needed(std::string_view tensor, const auto& options) {
  if constexpr (requires { options.amsgrad(); }) return tensor != "max_exp_avg_sq" || options.amsgrad();
  if constexpr (requires { options.centered(); }) {
    return (tensor != "grad_avg" || options.centered()) &&
           (tensor != "momentum_buffer" || options.momentum() > 0);
  }
  return true;
}

bool lies_like(const at::Tensor& parameter, const at::Tensor& other) {
  if (!other.is_cpu() || other.layout() != at::kStrided || other.scalar_type() != at::kFloat) return false;
  if (other.sizes() != parameter.sizes() || !other.is_non_overlapping_and_dense()) return false;
  for (std::int64_t i = 0; i < other.dim(); ++i) {
    if (other.size(i) > 1 && other.stride(i) != parameter.stride(i)) return false;
  }
  return true;
}

template <class F>
bool can_fuse(const optim::Optimizer& optimizer) {
  bool can = true;
  const auto check = [&](std::size_t, const at::Tensor& parameter, const typename F::Settings& options) {
    if (!parameter.grad().defined()) return;
    can = can && lies_like(parameter, parameter) && lies_like(parameter, parameter.grad());
    const auto found = optimizer.state().find(parameter.unsafeGetTensorImpl());
    if (found == optimizer.state().end()) return;
    visit_tensors(static_cast<const typename F::State&>(*found->second),
                  [&](auto name, const at::Tensor& kept) {
                    can = can && (kept.defined() ? lies_like(parameter, kept) : !is_needed(name, options));
                  });
  };
  for_each_parameter<typename F::Settings>(optimizer, check);
  return can;
}

/// The parameter's state, and whether it was just made, with zeros.
template <class State>
std::pair<State&, bool> state_for(optim::Optimizer& optimizer, const at::Tensor& parameter,
                                  const auto& options) {
  std::unique_ptr<optim::OptimizerParamState>& slot = optimizer.state()[parameter.unsafeGetTensorImpl()];
  const bool is_new = slot == nullptr;
  if (is_new) {
    auto state = std::make_unique<State>();
    visit_tensors(*state, [&](auto name, at::Tensor& kept) {
      if (is_needed(name, options)) kept = at::zeros_like(parameter);
    });
    slot = std::move(state);
  }
  return {static_cast<State&>(*slot), is_new};
}

float* cells(const at::Tensor& tensor) { return tensor.mutable_data_ptr<float>(); }

template <class State, class Settings>
  requires requires(Settings options) { options.betas(); }
void update(optim::Optimizer& optimizer, const at::Tensor& parameter, const Settings& options) {
  constexpr bool decoupled = std::same_as<Settings, optim::AdamWOptions>;
  State& state = state_for<State>(optimizer, parameter, options).first;
  const auto step = static_cast<double>(++state.step());
  const auto [beta1, beta2] = options.betas();
  apply(AdamUpdate{.parameter = cells(parameter),
                   .gradient = parameter.grad().const_data_ptr<float>(),
                   .mean = cells(state.exp_avg()),
                   .square = cells(state.exp_avg_sq()),
                   .largest_square = options.amsgrad() ? cells(state.max_exp_avg_sq()) : nullptr,
                   .beta1 = beta1,
                   .beta2 = beta2,
                   .eps = options.eps(),
                   .l2 = decoupled ? 0 : options.weight_decay(),
                   .shrink = decoupled ? 1 - options.lr() * options.weight_decay() : 1,
                   .step_size = options.lr() / (1 - std::pow(beta1, step)),
                   .root_factor = 1 / std::sqrt(1 - std::pow(beta2, step))},
        parameter.numel());
}

template <class State>
void update(optim::Optimizer& optimizer, const at::Tensor& parameter, const optim::SGDOptions& options) {
  SgdUpdate step{.parameter = cells(parameter),
                 .gradient = parameter.grad().const_data_ptr<float>(),
                 .velocity = nullptr,
                 .rate = options.lr(),
                 .l2 = options.weight_decay(),
                 .momentum = options.momentum(),
                 .push = 1,
                 .nesterov = options.nesterov()};
  if (options.momentum() != 0) {
    const auto [state, is_new] = state_for<State>(optimizer, parameter, options);
    step.velocity = cells(state.momentum_buffer());
    if (!is_new) step.push = 1 - options.dampening();
  }
  apply(step, parameter.numel());
}

/// LibTorch's own form, for an optimiser whose state cauce cannot name.
void put_opaque(ArchiveWriter& archive, const optim::Optimizer& optimizer) {
  // LibTorch cannot save the undefined tensors in this scratch list, which each step fills anew.
  for (const auto& [parameter, state] : optimizer.state()) {
    if (auto* lbfgs = dynamic_cast<optim::LBFGSParamState*>(state.get())) lbfgs->al(std::nullopt);
  }
  torch::serialize::OutputArchive output;
  optimizer.save(output);
  std::ostringstream stream;
  output.save_to(stream);
  const std::string bytes = std::move(stream).str();
  archive.put_array("libtorch", Array{std::vector<std::uint8_t>(bytes.begin(), bytes.end())});
}

void load_opaque(const ArchiveReader& archive, optim::Optimizer& optimizer) {
  const auto bytes = archive.array<std::uint8_t>("libtorch");
  torch::serialize::InputArchive input;
  input.load_from(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  optimizer.load(input);
}

}  // namespace

bool try_fused_step(optim::Optimizer& optimizer) {
  bool is_done = false;
  visit_family(optimizer, [&]<class F>(F /*family*/) {
    using Settings = typename F::Settings;
    using State = typename F::State;
    if constexpr (requires(at::Tensor tensor, Settings options) {
                    update<State>(optimizer, tensor, options);
                  }) {
      if (!can_fuse<F>(optimizer)) return;
      for_each_parameter<Settings>(optimizer,
                                   [&](auto, const at::Tensor& parameter, const Settings& options) {
                                     if (!parameter.grad().defined()) return;
                                     update<State>(optimizer, parameter, options);
                                     parameter.unsafeGetTensorImpl()->bump_version();
                                   });
      is_done = true;
    }
  });
  return is_done;
}

void fused_step(optim::Optimizer& optimizer) {
  if (!try_fused_step(optimizer)) optimizer.step();
}

std::string describe(const optim::Optimizer& optimizer) {
  std::string name = c10::demangle(typeid(optimizer).name());
  Names groups;
  for (const optim::OptimizerParamGroup& group : optimizer.param_groups()) {
    std::string text = fmt::format("{} tensors at lr={}", group.params().size(), group.options().get_lr());
    visit_family(optimizer, [&]<class F>(F family) {
      name = family.name;
      visit_settings(static_cast<const typename F::Settings&>(group.options()),
                     [&](auto setting, const auto& value) { text += fmt::format(" {}={}", setting, value); });
    });
    groups.push_back(std::move(text));
  }
  return fmt::format("{} on {}", name, fmt::join(groups, " and "));
}

void put_optimizer(ArchiveWriter archive, const optim::Optimizer& optimizer) {
  const bool is_known = visit_family(optimizer, [&]<class F>(F /*family*/) {
    for_each_parameter<typename F::Settings>(
        optimizer, [&](auto position, const at::Tensor& parameter, auto&) {
          const auto found = optimizer.state().find(parameter.unsafeGetTensorImpl());
          if (found == optimizer.state().end()) return;
          const auto& state = static_cast<const typename F::State&>(*found->second);
          ArchiveWriter stored = archive.child(std::to_string(position));
          if constexpr (requires { state.step(); }) stored.put("step", state.step());
          visit_tensors(state, [&](auto name, const at::Tensor& kept) {
            if (kept.defined())
              stored.put_tensor(name, view_stored(kept.is_sparse() ? kept.to_dense() : kept));
          });
        });
  });
  if (!is_known) put_opaque(archive, optimizer);
}

void load_optimizer(const ArchiveReader& archive, optim::Optimizer& optimizer) {
  optimizer.state().clear();
  const bool is_known = visit_family(optimizer, [&]<class F>(F /*family*/) {
    const auto load = [&](auto position, const at::Tensor& parameter, const auto& options) {
      if (!archive.has(std::to_string(position))) return;
      const ArchiveReader stored = archive.child(std::to_string(position));
      auto& state = state_for<typename F::State>(optimizer, parameter, options).first;
      if constexpr (requires { state.step(); }) state.step(stored.get<std::int64_t>("step"));
      visit_tensors(state, [&](auto name, const at::Tensor& kept) {
        if (!kept.defined()) return;
        const at::Tensor found = view_tensor(stored.tensor(name));
        stored.require(found.sizes() == kept.sizes(), "an optimiser's state has its parameter's shape");
        kept.copy_(found);
      });
    };
    for_each_parameter<typename F::Settings>(optimizer, load);
  });
  if (!is_known) load_opaque(archive, optimizer);
}

}  // namespace cauce
