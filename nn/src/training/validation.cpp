#include "training/validation.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include <cmath>

#include "shapes.hpp"
#include "training/trainee.hpp"

namespace cauce {
namespace {

at::Tensor joined(const std::vector<at::Tensor>& batches) {
  for (const at::Tensor& batch : batches) {
    if (!batch.defined() || batch.dim() == 0)
      throw OptionError{"metrics need the step function to set the output and target of its BatchLoss"};
    if (batch.sizes().slice(1) == batches.front().sizes().slice(1)) continue;
    throw DataError{"metrics need batches that differ only in their first dimension; found {} and {}",
                    shape_of(batches.front()), shape_of(batch)};
  }
  return at::cat(batches);
}

}  // namespace

double value_of(const BatchLoss& loss) {
  if (!loss.value.defined() || loss.value.numel() != 1) {
    throw DataError{"the loss has the shape {}; expected a scalar",
                    loss.value.defined() ? shape_of(loss.value) : "of no tensor"};
  }
  if (!std::isfinite(loss.weight) || loss.weight < 0)
    throw DataError{"the loss has the weight {}; expected a number of at least 0", loss.weight};
  return loss.value.item<double>();
}

void require_fit_to_validate(const Loader& validation, const Loader& training) {
  if (&validation == &training) return;
  if (validation.info().random)
    throw OptionError{"the validation data is random, as with augmentation, so epochs could not be compared"};
  const Dictionary& held = validation.info().classes;
  const Dictionary& trained = training.info().classes;
  if (held.size() == 0 || trained.size() == 0 || trained.starts_with(held)) return;
  throw DataError{
      "the validation rows are coded by the classes {}, and the training rows by {}; give the validation "
      "dataset the training classes",
      quoted_list(held.levels()), quoted_list(trained.levels())};
}

Figures score(const detail::Feed& feed, std::span<const Metric> metrics, const std::string& prefix) {
  const at::NoGradGuard no_gradients;
  RunningMean loss;
  std::size_t batches = 0;
  std::vector<at::Tensor> outputs;
  std::vector<at::Tensor> targets;
  feed.for_each_batch([&](detail::Feed::ComputeLoss compute, std::size_t /*elements*/) {
    BatchLoss batch = compute();
    loss.add(value_of(batch), batch.weight);
    ++batches;
    if (metrics.empty()) return;
    outputs.push_back(std::move(batch.output));
    targets.push_back(std::move(batch.target));
  });
  if (batches == 0) throw DataError{"the loader gave no batch to evaluate"};

  Figures figures{{prefix + "loss", loss.mean()}};
  if (metrics.empty()) return figures;
  const at::Tensor output = joined(outputs);
  const at::Tensor target = joined(targets);
  for (const Metric& metric : metrics) {
    if (!figures.emplace(prefix + metric.name, metric.score(output, target)).second)
      throw OptionError{"two figures are named '{}'", metric.name};
  }
  return figures;
}

Figures detail::evaluate(torch::nn::Module& module, const Feed& feed, const TrainerOptions& options) {
  move_module(module, options.device);
  set_training(module, false);
  return score(feed, options.metrics, "");
}

}  // namespace cauce
