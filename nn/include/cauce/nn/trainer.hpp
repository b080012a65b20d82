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
  /// Also takes the number of elements in the batch's tensors.
  using Visit = c10::function_ref<void(ComputeLoss, std::size_t)>;

  Loader& loader;
  std::function<void(Visit)> for_each_batch;
};

/// The training loop. `validation` may be null.
History train(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const Feed& training,
              const Feed* validation, const TrainerOptions& options);

/// The loss and the metrics of one pass, in eval mode.
Figures evaluate(torch::nn::Module& module, const Feed& feed, const TrainerOptions& options);

/// Calls `visit` on each tensor of a batch that is made of Examples, tuples and plain structs of tensors.
template <class T, class Visit>
void for_each_tensor([[maybe_unused]] T& item, [[maybe_unused]] const Visit& visit) {
  [[maybe_unused]] const auto each = [&]<class... Fields>(const Fields&... fields) {
    (for_each_tensor(const_cast<Fields&>(fields), visit), ...);
  };
  if constexpr (std::same_as<T, at::Tensor>) {
    if (item.defined()) visit(item);
  } else if constexpr (requires { each(item.x, item.y, item.weight); }) {
    each(item.x, item.y, item.weight);
  } else if constexpr (TupleLike<T> || TensorStruct<T>) {
    std::apply(each, fields_of(item));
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
                std::size_t elements = 0;
                detail::for_each_tensor(batch, [&](at::Tensor& tensor) {
                  elements += tensor.numel();
                  if (!options_.device.is_cpu()) tensor = tensor.to(options_.device);
                });
                visit([&] { return loss_of(batch); }, elements);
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
      at::Tensor weights;
      if constexpr (requires { weights = batch.weight; }) weights = batch.weight;
      BatchLoss loss = detail::mean_loss(objective_, output, y, weights);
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
