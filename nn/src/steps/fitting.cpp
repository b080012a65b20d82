#include "steps/fitting.hpp"

#include <cauce/data/tensor_dataset.hpp>
#include <cauce/nn/trainer.hpp>

#include "steps/holdout.hpp"

namespace cauce {
namespace {

constexpr std::size_t validation_batch_size = 256;

/// The task with its problem set to what is learned, which the split then follows.
Task posed(const Task& task, bool has_classes) {
  Roles roles = task.roles();
  roles.problem = has_classes ? Problem::classification : Problem::regression;
  if (roles.problem == task.roles().problem) return task;
  roles.positive.clear();
  return {task.table(), roles};
}

/// A small table needs several steps an epoch to learn in time.
std::size_t usual_batch_size(std::size_t rows) { return std::clamp<std::size_t>(rows / 16, 8, 200); }

}  // namespace

bool learns_classes(const Task& task, Kind kind, std::string_view step_name) {
  if (kind != Kind::transformer) return kind == Kind::classifier;
  const bool has_classes =
      !is_numeric(task.target().type()) || task.roles().problem == Problem::classification;
  if (has_classes && task.labels().classes.size() < 2)
    throw DataError{"the target '{}' has only one class; {} needs two or more", task.roles().target,
                    step_name};
  return has_classes;
}

Fitting::Fitting(const Task& task, const Encoding& encoding, std::span<const double> weights,
                 const ModuleTraining& plan, std::string_view step_name)
    : plan_{plan},
      fold_{hold_out(posed(task, encoding.classes > 0),
                     plan.early_stopping ? std::optional{plan.validation_fraction} : std::nullopt,
                     plan.validation_by, plan.seed, step_name)},
      batch_size_{
          std::min(plan.batch_size.value_or(usual_batch_size(fold_.train.size())), fold_.train.size())},
      rows_{view_tensor(encoding.rows_of(task, weights), {static_cast<std::int64_t>(task.rows()),
                                                          static_cast<std::int64_t>(encoding.width())})} {}

Table Fitting::train(torch::nn::Module& module, torch::optim::Optimizer& optimizer,
                     const Objective& objective, bool uses_global_generator) const {
  const auto loader_of = [&](const Rows& subset, std::size_t size) {
    // A lone last row would make a noisy step, and batch norm cannot learn from it at all.
    return DataLoader{TensorDataset{rows_},
                      {.batch_size = size,
                       .sampler = SubsetRandomSampler{subset},
                       .seed = plan_.seed,
                       .last_batch = subset.size() % size == 1 ? LastBatch::merge : LastBatch::keep,
                       .workers = 0}};
  };
  const auto step = [&](const std::tuple<at::Tensor>& batch) { return objective(std::get<0>(batch)); };
  Trainer trainer{&module,
                  optimizer,
                  step,
                  {.epochs = plan_.max_iter,
                   .patience = plan_.n_iter_no_change,
                   .min_delta = plan_.tol,
                   .seed = plan_.seed,
                   .uses_global_generator = uses_global_generator}};
  DataLoader training = loader_of(fold_.train, batch_size_);
  if (fold_.test.empty()) return trainer.fit(training).table.drop({"learning_rate"});
  DataLoader validation = loader_of(fold_.test, validation_batch_size);
  return trainer.fit(training, validation).table.drop({"learning_rate"});
}

}  // namespace cauce
