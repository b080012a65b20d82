/// Trains any torch::nn module on any DataLoader.
///
///     torch::optim::Adam adam{net->parameters(), 0.01};
///     Trainer trainer{net, adam, CrossEntropy{}, {.epochs = 80, .patience = 10, .checkpoints = "run/"}};
///     const History history = trainer.fit(loader, validation);
#pragma once

#include <c10/util/FunctionRef.h>
#include <cauce/data/data_loader.hpp>
#include <cauce/nn/trainer_options.hpp>

namespace torch::nn {
class Module;
}
namespace torch::optim {
class Optimizer;
}

namespace cauce {
namespace detail {

/// A loader of any type of batch, with the way to a batch's loss.
struct Feed {
  using ComputeLoss = c10::function_ref<BatchLoss()>;
  using Visit = c10::function_ref<void(ComputeLoss)>;

  Loader& loader;
  std::function<void(Visit)> for_each_batch;
};

/// The training loop. `validation` may be null.
History train(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const Feed& training,
              const Feed* validation, const TrainerOptions& options);

/// The loss and the metrics of one pass, in eval mode.
Figures evaluate(torch::nn::Module& module, const Feed& feed, const TrainerOptions& options);

/// Moves the tensors in a batch. Those in a type that it does not know stay, unless that has `to(device)`.
template <class T>
void move_to([[maybe_unused]] at::Device device, [[maybe_unused]] T& item) {
  const auto move_each = [&](auto&... fields) { (move_to(device, fields), ...); };
  if constexpr (std::same_as<T, at::Tensor>) {
    if (item.defined()) item = item.to(device);
  } else if constexpr (requires { item = item.to(device); }) {
    item = item.to(device);
  } else if constexpr (requires { item.x, item.y, item.weight; }) {
    move_each(item.x, item.y, item.weight);
  } else if constexpr (TupleLike<T> || TensorStruct<T>) {
    std::apply(
        [&](const auto&... fields) {
          move_each(const_cast<std::remove_cvref_t<decltype(fields)>&>(fields)...);
        },
        fields_of(item));
  }
}

/// Whether `Objective` takes a whole batch. A loss module must not be asked: that would not compile.
template <class Objective, class Batch>
concept StepFunction = !requires { typename Objective::ContainedType; } && std::invocable<Objective&, Batch&>;

}  // namespace detail

/// Runs the epochs, validates, stops early, saves checkpoints and resumes from them.
///
/// `Net` is a module holder or any pointer to a module. `Objective` is one of:
/// - a loss, `(output, target) -> Tensor`, which gives a mean or a loss for each row. Batches must then bind
/// as
///   `[x, y]`; the module gets `x`, and a `weight` in the batch is respected.
/// - a step function, `(batch) -> BatchLoss`, which calls the module itself.
template <class Net, class Objective>
class Trainer {
 public:
  /// The optimiser must outlive the trainer.
  Trainer(Net net, torch::optim::Optimizer& optimizer, Objective objective, TrainerOptions options = {})
      : net_{std::move(net)},
        optimizer_{&optimizer},
        objective_(std::move(objective)),
        options_{std::move(options)} {}

  /// Trains, and leaves the module in eval mode. Throws DataError if a loss is not finite or a checkpoint is
  /// from another run, and Cancelled if a signal or the observer asks to stop.
  template <class Batch, class Held>
  History fit(DataLoader<Batch>& training, DataLoader<Held>& validation) {
    const detail::Feed held_out = feed(validation);
    return detail::train(*net_, *optimizer_, feed(training), &held_out, options_);
  }
  template <class Batch>
  History fit(DataLoader<Batch>& training) {
    return detail::train(*net_, *optimizer_, feed(training), nullptr, options_);
  }

  /// The `loss` and each metric over the loader's rows, in eval mode.
  template <class Batch>
  Figures evaluate(DataLoader<Batch>& loader) {
    return detail::evaluate(*net_, feed(loader), options_);
  }

 private:
  template <class Batch>
  detail::Feed feed(DataLoader<Batch>& loader) {
    return {loader, [this, &loader](detail::Feed::Visit visit) {
              for (Batch& batch : loader) {
                if (!options_.device.is_cpu()) detail::move_to(options_.device, batch);
                visit([&] { return loss_of(batch); });
              }
            }};
  }

  template <class Batch>
  BatchLoss loss_of(Batch& batch) {
    if constexpr (detail::StepFunction<Objective, Batch>) {
      return objective_(batch);
    } else {
      auto& [x, y] = batch;
      if (!y.defined())
        throw DataError{"the batches have no target; give the task one, or use a step function"};
      const at::Tensor output = net_->forward(x);
      // cauce's own losses line the shapes up, and refuse those that they cannot.
      if constexpr (!std::same_as<Objective, CrossEntropy> && !std::same_as<Objective, SquaredError>)
        require_no_broadcast(output, y);
      at::Tensor weights;
      if constexpr (requires { weights = batch.weight; }) weights = batch.weight;
      BatchLoss loss = mean_over_rows(objective_(output, y), y.size(0), weights);
      loss.output = output;
      loss.target = y;
      return loss;
    }
  }

  Net net_;
  torch::optim::Optimizer* optimizer_;
  Objective objective_;
  TrainerOptions options_;
};

}  // namespace cauce
