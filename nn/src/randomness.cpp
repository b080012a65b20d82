#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <cauce/core/error.hpp>
#include <cauce/nn/randomness.hpp>

#include "dropout.hpp"

namespace cauce {
namespace {

std::recursive_mutex& generator_turns() {
  static std::recursive_mutex mutex;
  return mutex;
}

template <class Use>
auto with_generator(at::Device device, Use use) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock{generator.mutex()};
  return use(generator);
}

std::span<float> cells_of(const at::Tensor& tensor) {
  return {tensor.mutable_data_ptr<float>(), static_cast<std::size_t>(tensor.numel())};
}

}  // namespace

at::Tensor keyed_dropout(const at::Tensor& values, double p, Random& random) {
  if (!(p >= 0 && p < 1)) throw OptionError{"dropout must be at least 0 and below 1; found {}", p};
  if (p == 0) return values;
  const at::Tensor factors = at::empty(values.sizes(), at::kFloat);
  draw_dropout(p, random, cells_of(factors));
  return values.mul(factors.to(values.device(), values.scalar_type()));
}

at::Tensor keyed_uniform(at::IntArrayRef shape, double bound, Random& random) {
  const at::Tensor tensor = at::empty(shape, at::kFloat);
  for (float& cell : cells_of(tensor)) cell = static_cast<float>(random.uniform(-bound, bound));
  return tensor;
}

TorchSeedScope::TorchSeedScope(Seed seed, at::Device device) : turn_{generator_turns()}, devices_{at::kCPU} {
  if (!device.is_cpu()) devices_.push_back(device);
  before_ = states();
  for (const at::Device each : devices_)
    with_generator(each, [&](at::Generator& generator) { generator.set_current_seed(seed); });
}

// NOLINTNEXTLINE(bugprone-exception-escape): a generator takes back any state that it gave.
TorchSeedScope::~TorchSeedScope() { set_states(before_); }

std::vector<at::Tensor> TorchSeedScope::states() const {
  std::vector<at::Tensor> all;
  all.reserve(devices_.size());
  for (const at::Device device : devices_)
    all.push_back(
        with_generator(device, [](const at::Generator& generator) { return generator.get_state(); }));
  return all;
}

void TorchSeedScope::set_states(const std::vector<at::Tensor>& states) const {
  for (std::size_t i = 0; i < std::min(states.size(), devices_.size()); ++i)
    with_generator(devices_[i], [&](at::Generator& generator) { generator.set_state(states[i]); });
}

}  // namespace cauce
