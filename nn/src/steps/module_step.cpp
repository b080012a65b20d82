#include <cauce/core/error.hpp>
#include <cauce/nn/module_step.hpp>
#include <cauce/nn/randomness.hpp>
#include <cauce/nn/weights.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#include <torch/optim/adam.h>

#include "shapes.hpp"
#include "steps/fitting.hpp"

namespace cauce {

void ModuleTraining::declare(Options& options) {
  declare_training(options, *this);
  options.add("weight_decay", weight_decay, at_least(0), "Adam's L2 penalty, on every parameter");
}

namespace detail {

Traits module_traits(Kind kind) {
  Traits traits = DenseNetwork::step_traits(kind);
  traits.takes_categories = false;
  traits.exemptions.push_back(
      {Check::single_rows, "LibTorch's sums depend on the batch; they agree within 1e-5"});
  return traits;
}

FittedModule::FittedModule(const NetType& type, Kind kind, const Task& task, const ModuleTraining& plan)
    : step_name_{type.step_name} {
  const Encoding encoding =
      Encoding::of(task, learns_classes(task, kind, step_name_), std::numeric_limits<std::size_t>::max(), {});
  features_ = encoding.features;
  target_ = encoding.target;
  outputs_ = static_cast<std::int64_t>(encoding.outputs());
  make(type, plan.seed);

  const auto objective = [&](const at::Tensor& rows) {
    const at::Tensor scores = scores_of(rows.narrow(1, 0, encoding.codes_at()).contiguous());
    const at::Tensor target = rows.select(1, encoding.target_at());
    const at::Tensor weights = rows.select(1, encoding.weight_at());
    return encoding.classes > 0 ? mean_loss(CrossEntropy{}, scores, target.view(at::kInt), weights)
                                : mean_loss(SquaredError{}, scores, target, weights);
  };
  torch::optim::Adam adam{net_.module->parameters(),
                          torch::optim::AdamOptions{plan.learning_rate_init}.weight_decay(plan.weight_decay)};
  history_ =
      Fitting{task, encoding, task.weights(), plan, step_name_}.train(*net_.module, adam, objective, true);
}

FittedModule::FittedModule(const NetType& type, const ArchiveReader& archive, const Signature& signature)
    : step_name_{type.step_name},
      features_{Standardization::load(archive.child("features"), signature.inputs.feature_count())},
      outputs_{archive.get<std::int32_t>("outputs")},
      history_{history_in(archive.child("history"))} {
  const StateDict tensors = state_in(archive.child("module"));
  std::int64_t elements = 0;
  for (const auto& [name, tensor] : tensors) elements += tensor.numel();
  archive.require(outputs_ >= 1 && (signature.kind != Kind::transformer || outputs_ <= elements),
                  "the module has weights for its outputs");
  target_ = target_in(archive, signature, outputs_);
  make(type, 0);
  load_state_dict(*net_.module, tensors);
}

void FittedModule::make(const NetType& type, Seed seed) {
  const TorchSeedScope first_weights{seed};
  net_ = type.make(static_cast<std::int64_t>(features_.centers.size()), outputs_);
  net_.module->eval();
}

at::Tensor FittedModule::scores_of(const at::Tensor& inputs) const {
  at::Tensor scores = net_.forward(inputs);
  if (scores.dim() == 1) scores = scores.unsqueeze(1);
  if (scores.dim() == 2 && scores.size(0) == inputs.size(0) && scores.size(1) == outputs_) return scores;
  throw DataError{"the module of {} gave the shape {}; expected [{}, {}]", step_name_, shape_of(scores),
                  inputs.size(0), outputs_};
}

at::Tensor FittedModule::in_batches(const Table& table,
                                    const std::function<at::Tensor(const at::Tensor&)>& apply) const {
  constexpr std::size_t batch_size = 1024;
  const at::NoGradGuard no_gradients;
  const auto width = static_cast<std::int64_t>(features_.centers.size());
  // Not every module takes an empty batch, so one row stands in to give the shape.
  if (table.rows() == 0) return apply(at::zeros({1, width})).reshape({1, -1}).narrow(0, 0, 0).to(at::kFloat);
  std::vector<at::Tensor> results;
  for (std::size_t begin = 0; begin < table.rows(); begin += batch_size) {
    const auto rows = static_cast<std::int64_t>(std::min(batch_size, table.rows() - begin));
    const at::Tensor inputs = at::empty({rows, width}, at::kFloat);
    features_.write(table, begin, begin + rows, inputs.mutable_data_ptr<float>(), width);
    results.push_back(apply(inputs).reshape({rows, -1}));
  }
  return at::cat(results).to(at::kFloat).contiguous();
}

Array<double> FittedModule::predict(const Table& table) const {
  const at::Tensor scores = in_batches(table, [&](const at::Tensor& inputs) { return scores_of(inputs); });
  Buffer<double> outputs{table.rows() * outputs_of(target_, outputs_)};
  write_outputs(target_, scores.const_data_ptr<float>(), table.rows(), outputs_, outputs.data(),
                table.rows());
  return outputs;
}

Table FittedModule::transform(const Table& table) const {
  const at::Tensor vectors = in_batches(table, net_.embed);
  return embedding_table({vectors.const_data_ptr<float>(), static_cast<std::size_t>(vectors.numel())},
                         vectors.size(1));
}

void FittedModule::save(ArchiveWriter& archive) const {
  features_.save(archive.child("features"));
  if (!target_.centers.empty()) target_.save(archive.child("target"));
  archive.put("outputs", outputs_);
  put_history(archive.child("history"), history_);
  put_state(archive.child("module"), state_dict(*net_.module));
}

}  // namespace detail
}  // namespace cauce
