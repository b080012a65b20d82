// train-small: a one-layer network is trained with Adam, validated after each epoch, and left at its best.
#include <cauce/data/tensor_dataset.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/nn/trainer.hpp>

#include <torch/data/dataloader.h>
#include <torch/data/datasets/base.h>
#include <torch/data/datasets/map.h>
#include <torch/data/transforms/stack.h>
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/adam.h>
#include <torch/utils.h>

#include "support/harness.hpp"

namespace cauce::bench {
namespace {

constexpr double rate = 0.01;
constexpr Seed seed = 7;

struct Job {
  explicit Job(const Input& input)
      : x{to_tensor(input.data.tensors.at("x"))},
        y{to_tensor(input.data.tensors.at("y"))},
        held_x{to_tensor(input.data.tensors.at("held_x"))},
        held_y{to_tensor(input.data.tensors.at("held_y"))},
        hidden{input.shape.at("hidden")},
        batch_size(input.shape.at("batch")),
        epochs(input.shape.at("epochs")) {}

  torch::nn::Sequential network() const {
    torch::manual_seed(seed);
    const torch::nn::Linear first{x.size(1), hidden};
    return torch::nn::Sequential{first, torch::nn::Tanh{}, torch::nn::Linear{hidden, 1}};
  }

  at::Tensor x;
  at::Tensor y;
  at::Tensor held_x;
  at::Tensor held_y;
  std::int64_t hidden;
  std::size_t batch_size;
  std::size_t epochs;
};

/// Times `train`, which returns the best validation loss.
Work timed(const std::function<double()>& train) {
  const auto best = std::make_shared<double>();
  return {[=] { *best = train(); }, [=] { return Quality{{"log_loss", *best}}; }};
}

Work with_trainer(const Input& input) {
  return timed([job = Job{input}] {
    const torch::nn::Sequential net = job.network();
    torch::optim::Adam adam{net->parameters(), rate};
    DataLoader loader{TensorDataset{job.x, job.y},
                      {.batch_size = job.batch_size, .shuffle = true, .seed = seed}};
    DataLoader held{TensorDataset{job.held_x, job.held_y}, {.batch_size = 1024}};
    return Trainer{net, adam, CrossEntropy{}, {.epochs = job.epochs}}.fit(loader, held).best_score;
  });
}

Work with_estimator(const Input& input) {
  const Job job{input};
  // A time column makes the estimator hold out the very rows that the others validate on.
  const at::Tensor is_held = torch::cat({torch::zeros_like(job.y), torch::ones_like(job.held_y)});
  const Table table = to_table(torch::cat({job.x, job.held_x}))
                          .with("y", to_table(torch::cat({job.y, job.held_y}))[0])
                          .with("time", to_table(is_held)[0]);
  const MLPClassifier mlp{.hidden_layer_sizes = {static_cast<std::size_t>(job.hidden)},
                          .activation = Activation::tanh,
                          .alpha = 0,
                          .batch_size = job.batch_size,
                          .learning_rate_init = rate,
                          .max_iter = job.epochs,
                          .n_iter_no_change = job.epochs,
                          .validation_fraction = (job.held_x.size(0) - 0.5) / table.rows(),
                          .seed = seed};
  return timed([mlp, task = Task{table, {.target = "y", .time = "time"}}] {
    return std::ranges::min(mlp.fit(task).statistics()["validation_loss"].numbers());
  });
}

struct Pairs : torch::data::datasets::Dataset<Pairs> {
  explicit Pairs(const Job& job) : x{job.x}, y{job.y} {}
  torch::data::Example<> get(std::size_t row) override { return {x[row], y[row]}; }
  std::optional<std::size_t> size() const override { return x.size(0); }

  at::Tensor x;
  at::Tensor y;
};

Work with_plain_loop(const Input& input) {
  return timed([job = Job{input}] {
    torch::nn::Sequential net = job.network();
    torch::optim::Adam adam{net->parameters(), rate};
    const auto loader =
        torch::data::make_data_loader(Pairs{job}.map(torch::data::transforms::Stack<>{}), job.batch_size);
    double best = std::numeric_limits<double>::infinity();
    for (std::size_t epoch = 0; epoch < job.epochs; ++epoch) {
      for (const auto& batch : *loader) {
        adam.zero_grad();
        torch::binary_cross_entropy_with_logits(net->forward(batch.data), batch.target).backward();
        adam.step();
      }
      const torch::NoGradGuard no_gradients;
      best = std::min(
          best, torch::binary_cross_entropy_with_logits(net->forward(job.held_x), job.held_y).item<double>());
    }
    return best;
  });
}

const Case trainer{"train-small", with_trainer};
const Case estimator{"train-small-mlp", with_estimator};
const Case plain_loop{"train-small-libtorch", with_plain_loop};
const Case plain_loop_alone{"train-small-libtorch-1", [](const Input& input) {
                              torch::set_num_threads(1);
                              return with_plain_loop(input);
                            }};

}  // namespace
}  // namespace cauce::bench
