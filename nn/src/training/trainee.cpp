#include "training/trainee.hpp"

#include <torch/nn/module.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/optimizer.h>

#include "optimizers/optimizers.hpp"

namespace cauce {

void move_module(torch::nn::Module& module, at::Device device) {
  try {
    const auto is_elsewhere = [&](const auto& named) { return named.second.device() != device; };
    if (std::ranges::any_of(state_dict(module), is_elsewhere)) module.to(device);
  } catch (const c10::Error& error) {
    const std::string_view cause = error.what_without_backtrace();
    throw OptionError{"cannot use the device '{}': {}", device.str(), cause.substr(0, cause.find('\n'))};
  }
}

void set_training(torch::nn::Module& module, bool training) { module.train(training); }

Trainee::Trainee(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const TrainerOptions& options)
    : module_{module}, optimizer_{optimizer}, options_{options}, first_rates_{rates()} {
  for (const torch::optim::OptimizerParamGroup& group : optimizer.param_groups())
    parameters_.insert(parameters_.end(), group.params().begin(), group.params().end());
  std::unordered_set<const void*> own;
  for (const at::Tensor& parameter : module.parameters()) own.insert(parameter.unsafeGetTensorImpl());
  const auto is_own = [&](const at::Tensor& parameter) {
    return own.contains(parameter.unsafeGetTensorImpl());
  };
  if (std::ranges::none_of(parameters_, is_own))
    throw OptionError{"the optimiser holds none of the module's parameters, so nothing would be trained"};
  if (!options.checkpoints.empty() && !std::ranges::all_of(parameters_, is_own)) {
    throw OptionError{
        "the optimiser holds a tensor that is not a parameter of the module, which a checkpoint would lose; "
        "register it in the module"};
  }

  move_module(module, options.device);
  const auto note = [&](torch::nn::Module& part) {
    if (auto* keyed = dynamic_cast<KeyedRandomness*>(&part)) keyed_.push_back(keyed);
  };
  module.apply(note);
}

// NOLINTNEXTLINE(bugprone-exception-escape): these rates were read from the same groups.
Trainee::~Trainee() { set_rates(first_rates_); }

std::size_t Trainee::parameter_count() const {
  std::size_t count = 0;
  for (const at::Tensor& parameter : parameters_) count += parameter.numel();
  return count;
}

bool Trainee::has_batch_norm() const {
  bool found = false;
  module_.apply(
      [&](torch::nn::Module& part) { found |= part.name().find("BatchNorm") != std::string::npos; });
  return found;
}

void Trainee::key_randomness(const Random& random) const {
  for (std::size_t i = 0; i < keyed_.size(); ++i) keyed_[i]->random = random.split(i);
}

void Trainee::identify(Identity& identity) const {
  module_.apply([&](const std::string& name, torch::nn::Module& part) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    part.pretty_print(text);
    identity[name.empty() ? "the module" : "layer " + name] = text.str();
  });
  identity["the optimiser"] = describe(optimizer_);
}

std::optional<std::string> Trainee::broken_parameter() const {
  for (const auto& item : module_.named_parameters()) {
    if (!item.value().isfinite().all().item<bool>()) return item.key();
  }
  return std::nullopt;
}

std::vector<double> Trainee::rates() const {
  std::vector<double> found;
  found.reserve(optimizer_.param_groups().size());
  for (const auto& group : optimizer_.param_groups()) found.push_back(group.options().get_lr());
  return found;
}

void Trainee::set_rates(std::span<const double> rates) const {
  for (std::size_t i = 0; i < rates.size(); ++i) optimizer_.param_groups()[i].options().set_lr(rates[i]);
}

void Trainee::scale_rates(double factor) const {
  std::vector<double> scaled = first_rates_;
  for (double& rate : scaled) rate *= factor;
  set_rates(scaled);
}

void Trainee::clear_gradients() const {
  for (const at::Tensor& parameter : parameters_) parameter.mutable_grad().reset();
}

void Trainee::finish_gradients(double scale) const {
  for (const at::Tensor& parameter : parameters_) {
    if (scale != 1 && parameter.grad().defined()) parameter.grad().mul_(scale);
  }
  if (options_.clip_grad_value) torch::nn::utils::clip_grad_value_(parameters_, *options_.clip_grad_value);
  if (options_.clip_grad_norm) torch::nn::utils::clip_grad_norm_(parameters_, *options_.clip_grad_norm);
}

void Trainee::step(const std::function<at::Tensor()>& closure) const {
  if (!options_.fused || !try_fused_step(optimizer_)) optimizer_.step(closure);
}

}  // namespace cauce
