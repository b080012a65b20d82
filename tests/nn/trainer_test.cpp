#include <cauce/core/observer.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>

#include <torch/nn/modules/loss.h>
#include <torch/optim/adamw.h>
#include <torch/optim/lbfgs.h>

#include "support.hpp"
#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace nn = torch::nn;
namespace optim = torch::optim;

namespace {

template <class Data, class Objective = SquaredError>
History fit(const nn::Sequential& net, const Data& data, const TrainerOptions& options,
            std::size_t batch_size = 4, const Objective& objective = {}) {
  optim::SGD sgd{net->parameters(), 0.1};
  DataLoader loader{data, {.batch_size = batch_size}};
  return Trainer{net, sgd, objective, options}.fit(loader);
}

/// Trains with these as the monitored figures. Returns the history, and the epoch whose weights are left.
std::pair<History, std::size_t> scripted(const std::vector<double>& figures, TrainerOptions options) {
  const nn::Sequential net = small_net();
  std::vector<at::Tensor> biases;
  options.monitor = "scripted";
  options.maximize = options.maximize.value_or(false);
  options.callbacks.on_epoch_end = [&](EpochEnd& end) {
    end.figures["scripted"] = figures.at(end.epoch - 1);
    biases.push_back(state_dict(*net).at("0.bias").clone());
  };
  const History history = fit(net, line_data(8), options);
  const auto is_left = [&](const at::Tensor& bias) { return bias.equal(state_dict(*net).at("0.bias")); };
  return {history, std::ranges::find_if(biases, is_left) - biases.begin() + 1};
}

template <class Optimizer, class Settings>
void check_fused(const Settings& settings) {
  const nn::Sequential ours = small_net(0, 19);
  const nn::Sequential theirs = small_net(0, 19);
  Optimizer fused{ours->parameters(), settings};
  Optimizer plain{theirs->parameters(), settings};
  DataLoader loader{line_data(20), {.batch_size = 4}};
  Trainer{ours, fused, SquaredError{}, {.epochs = 3}}.fit(loader);
  Trainer{theirs, plain, SquaredError{}, {.epochs = 3, .fused = false}}.fit(loader);
  CHECK(gap(*ours, *theirs) < 1e-5);
  CHECK(gap(*ours, *small_net(0, 19)) > 1e-2);
}

}  // namespace

TEST_CASE("the service network follows PyTorch epoch by epoch") {
  const Task task{read_csv(source_path("datasets/service.csv")), {.target = "incidencia"}};
  const ColumnTransformer prepare{
      {"num", numeric_columns,
       Pipeline{SimpleImputer{.strategy = Impute::median, .add_indicator = true}, StandardScaler{}}},
      {"cat",
       {"canal", "segmento"},
       Pipeline{SimpleImputer{.strategy = Impute::constant, .fill_value = "ausente"}, OneHotEncoder{}}}};
  const auto [fitted, rows] = prepare.fit_transform(task.take(expected_rows("/service/train")));

  for (const std::string run : {"plain", "after_peeking_at_one_batch"}) {
    DataLoader loader{TableDataset{rows}, {.batch_size = 64, .shuffle = true, .seed = 7}};
    DataLoader held{TableDataset{fitted.transform(task.take(expected_rows("/service/validation")))},
                    {.batch_size = 64}};
    CHECK(loader.batch_sizes().size() == 15);
    CHECK(loader.batch_sizes().back() == 4);
    if (run != "plain") loader.begin();
    torch::manual_seed(7);
    const nn::Linear hidden{13, 16};
    const nn::Sequential net{hidden, nn::Tanh{}, nn::Linear{16, 1}};
    optim::Adam adam{net->parameters(), 0.01};
    Trainer trainer{net, adam, CrossEntropy{}, {.epochs = 80}};
    const History history = trainer.fit(loader, held);

    const std::string expected = "/service/network/" + run;
    CHECK(history.best_epoch == expected_number(expected + "/best_epoch"));
    CHECK(largest_gap(history["validation_loss"], expected_numbers(expected + "/validation_bce")) < 1e-3);
    CHECK(std::abs(trainer.evaluate(held)["loss"] - expected_number(expected + "/best_bce")) < 1e-5);
  }
}

TEST_CASE("early stopping leaves the best epoch's weights") {
  const auto [history, left] = scripted({0.5, 0.3, 0.4, 0.6}, {.epochs = 9, .patience = 2});
  CHECK(history.table.rows() == 4);
  CHECK(history.stopped_early);
  CHECK(history.best_score == 0.3);
  CHECK(left == 2);
  CHECK(scripted({0.5, 0.3, 0.4}, {.epochs = 3, .patience = 2}).second == 2);
  CHECK(scripted({0.5, 0.3, 0.4}, {.epochs = 3, .restore_best = false}).second == 3);
  CHECK(scripted({0.5, 0.3, 0.6, 0.4}, {.epochs = 4, .maximize = true}).second == 3);
  CHECK(scripted({0.5, 0.49, 0.48}, {.epochs = 9, .patience = 2, .min_delta = 0.1}).second == 3);
  CHECK(scripted({missing_number, 0.7, missing_number}, {.epochs = 3}).second == 2);
  CHECK_FAILS(DataError, "not finite in any", scripted({missing_number, missing_number}, {.epochs = 2}));
}

TEST_CASE("a loss is averaged over rows, weights or tokens, not over batches") {
  nn::Sequential net = small_net();
  optim::SGD sgd{net->parameters(), 0.1};
  const at::Tensor y = torch::tensor({1.0, 1.0, 1.0, 1.0, 6.0});
  DataLoader rows{TensorDataset{torch::zeros({5, 3}), y.unsqueeze(1)}, {.batch_size = 4}};
  const auto target_as_loss = [](const at::Tensor&, const at::Tensor& target) { return target; };
  CHECK(Trainer{net, sgd, target_as_loss}.evaluate(rows)["loss"] == 2);

  const at::Tensor mask = torch::tensor({{1, 0}, {1, 0}, {0, 0}, {1, 0}, {1, 1}}).to(at::kBool);
  DataLoader sequences{TensorDataset{y.sqrt().unsqueeze(1).expand({5, 2}), mask}, {.batch_size = 4}};
  const auto by_token = [](const auto& batch) {
    const auto& [values, real] = batch;
    return masked_mse_loss(values, torch::zeros_like(values), real, Average::by_token);
  };
  CHECK(Trainer{net, sgd, by_token}.evaluate(sequences)["loss"] == doctest::Approx(3));

  const Table table{{"a", Column::of_numbers({0, 1})},
                    {"b", Column::of_numbers({1, 0})},
                    {"c", Column::of_numbers({2, 2})},
                    {"y", Column::of_numbers({0.5, 1.5})},
                    {"w", Column::of_numbers({3, 1})}};
  const TableDataset weighted{{table, {.target = "y", .weight = "w"}}};
  const TableDataset repeated{{table.drop({"w"}).take(Rows{0, 0, 0, 1}), {.target = "y"}}};
  const nn::Sequential other = small_net();
  fit(net, weighted, {});
  fit(other, repeated, {});
  CHECK(gap(*net, *other) < 1e-5);
  const auto plain_mean = [](const at::Tensor& output, const at::Tensor&) { return output.mean(); };
  net->push_back(nn::Flatten{nn::FlattenOptions{}.start_dim(0)});
  CHECK_FAILS(OptionError, "have weights", fit(net, weighted, {}, 4, plain_mean));
}

TEST_CASE("training is in train mode, and validation in eval mode without gradients") {
  nn::Sequential net = small_net();
  optim::SGD sgd{net->parameters(), 0.1};
  DataLoader loader{line_data(4), {.batch_size = 4}};
  std::string seen;
  const auto step = [&](const auto& batch) {
    seen += net->is_training() ? "T" : "E";
    seen += torch::GradMode::is_enabled() ? "g " : " ";
    return BatchLoss{net->forward(std::get<0>(batch)).mean()};
  };
  net->eval();
  const torch::NoGradGuard outside;
  Trainer{net, sgd, step, {.epochs = 2}}.fit(loader, loader);
  CHECK(seen == "Tg E Tg E ");
  CHECK_FALSE(net->is_training());
}

TEST_CASE("batch norm's buffers are restored, and a last batch of one row is refused first") {
  const nn::Sequential net{nn::BatchNorm1d{1}};
  const at::Tensor x = torch::tensor({{1.0}, {3.0}});
  const auto worsen = [](EpochEnd& end) { end.figures["loss"] = end.epoch; };
  fit(net, TensorDataset{x, x}, {.epochs = 3, .monitor = "loss", .callbacks = {.on_epoch_end = worsen}});
  const ScratchFolder folder;
  save_weights(*net, folder / "weights");
  nn::Sequential loaded{nn::BatchNorm1d{1}};
  load_weights(*loaded, folder / "weights");
  const StateDict state = state_dict(*loaded);
  CHECK(state.at("0.running_mean").item<double>() == doctest::Approx(0.2));
  CHECK(state.at("0.running_var").item<double>() == doctest::Approx(1.1));
  CHECK(state.at("0.num_batches_tracked").item<int>() == 1);

  const TensorDataset nine{torch::arange(9.0).unsqueeze(1), torch::zeros({9, 1})};
  CHECK_FAILS(OptionError, "last_batch", fit(net, nine, {}));
  CHECK(gap(*net, *loaded) == 0);
  optim::SGD sgd{net->parameters(), 0.1};
  DataLoader merged{nine, {.batch_size = 4, .last_batch = LastBatch::merge}};
  CHECK(Trainer{net, sgd, SquaredError{}, {.epochs = 1}}.fit(merged).steps == 2);
}

TEST_CASE("accumulated batches are one large batch, and clipping bounds a step") {
  const nn::Sequential accumulated = small_net();
  const nn::Sequential large = small_net();
  CHECK(fit(accumulated, line_data(19), {.epochs = 2, .accumulate = 3}).steps == 4);
  fit(large, line_data(19), {.epochs = 2}, 12);
  CHECK(gap(*accumulated, *large) < 1e-6);

  const auto moved_by = [](const TrainerOptions& options) {
    const nn::Sequential net = small_net();
    fit(net, line_data(4), options);
    std::vector<at::Tensor> moves;
    for (const auto& [name, first] : state_dict(*small_net()))
      moves.push_back((state_dict(*net).at(name) - first).flatten());
    return torch::cat(moves) / 0.1;
  };
  CHECK(moved_by({.epochs = 1, .clip_grad_norm = 0.05}).norm().item<double>() == doctest::Approx(0.05));
  CHECK(moved_by({.epochs = 1, .clip_grad_value = 0.01}).abs().max().item<double>() == doctest::Approx(0.01));
}

TEST_CASE("fused steps are LibTorch's") {
  on_each_simd_target([] {
    check_fused<optim::Adam>(optim::AdamOptions{0.01});
    check_fused<optim::Adam>(optim::AdamOptions{0.01}.weight_decay(0.1).amsgrad(true).betas({0.8, 0.7}));
    check_fused<optim::AdamW>(optim::AdamWOptions{0.01}.weight_decay(0.3));
    check_fused<optim::SGD>(optim::SGDOptions{0.05}.weight_decay(0.1));
    check_fused<optim::SGD>(optim::SGDOptions{0.05}.momentum(0.9).dampening(0.3));
    check_fused<optim::SGD>(optim::SGDOptions{0.05}.momentum(0.9).nesterov(true));
  });
}

TEST_CASE("any optimiser, loss module and float type works") {
  nn::Sequential net{nn::Linear{3, 1}};
  optim::LBFGS lbfgs{net->parameters()};
  DataLoader loader{line_data(16), {.batch_size = 16}};
  CHECK(Trainer{net, lbfgs, nn::MSELoss{}, {.epochs = 2}}.fit(loader, loader).best_score < 1e-6);

  net->to(at::kDouble);
  const at::Tensor x = torch::eye(3, at::kDouble);
  CHECK(fit(net, TensorDataset{x, x.sum(1, true) * 2}, {.epochs = 30}).best_score < 1e-3);
}

TEST_CASE("a metric sees all validation rows, and picks the best epoch in its own direction") {
  const nn::Sequential net{nn::Linear{3, 3}};
  optim::Adam adam{net->parameters(), 0.1};
  const at::Tensor x = std::get<0>(*DataLoader{line_data(50), {.batch_size = 50}}.begin());
  DataLoader loader{TensorDataset{x, x.argmax(1)}, {.batch_size = 16}};
  const Metric rows{"rows", [](const at::Tensor& output, const at::Tensor&) { return output.size(0); }};
  const History history =
      Trainer{
          net, adam, CrossEntropy{}, {.monitor = "validation_accuracy", .metrics = {accuracy_metric(), rows}}}
          .fit(loader, loader);
  CHECK(history["validation_rows"][0] == 50);
  CHECK(history.best_score == std::ranges::max(history["validation_accuracy"]));
  CHECK(history.best_score ==
        nn::Sequential{net}->forward(x).argmax(1).eq(x.argmax(1)).sum().item<double>() / 50);
}

TEST_CASE("the seed decides dropout, and LibTorch's generator is left as it was") {
  const auto trained = [](Seed seed) {
    const nn::Sequential net = small_net(0.5);
    const at::Tensor before = at::detail::getDefaultCPUGenerator().get_state();
    fit(net, line_data(8), {.seed = seed});
    CHECK(at::detail::getDefaultCPUGenerator().get_state().equal(before));
    return net;
  };
  CHECK(gap(*trained(1), *trained(1)) == 0);
  CHECK(gap(*trained(1), *trained(2)) > 0);
}

TEST_CASE("the observer hears each step and one end, and can cancel") {
  struct Listener : Observer {
    void on_progress(const Progress& progress) override { done.push_back(progress.done); }
    bool cancelled() override { return done.size() == 7; }
    Rows done;
  } listener;
  const ObserverScope scope{listener};
  fit(small_net(), line_data(8), {.epochs = 2});
  CHECK(listener.done == Rows{1, 2, 3, 3, 4});
  CHECK_FAILS(Cancelled, "after step 2", fit(small_net(), line_data(8), {}));
}

TEST_CASE("bad input is refused by name") {
  const at::Tensor x = torch::zeros({8, 3});
  at::Tensor y = torch::zeros({8, 1});
  y[6] = missing_number;
  CHECK_FAILS(DataError, "epoch 1, step 2, on the rows at the indices 4, 5, 6, 7",
              fit(small_net(), TensorDataset{x, y}, {}));
  CHECK_FAILS(DataError, "[4, 1] and the target [4]",
              fit(small_net(), TensorDataset{x, torch::zeros({8})}, {}, 4, nn::MSELoss{}));
  CHECK_FAILS(DataError, "cannot compare", fit(small_net(), TensorDataset{x, x}, {}));
  CHECK_FAILS(DataError, "found the target 2",
              fit(small_net(), TensorDataset{x, torch::full({8}, 2)}, {}, 4, CrossEntropy{}));
  CHECK_FAILS(OptionError, "epochs", fit(small_net(), line_data(8), {.epochs = 0}));
  CHECK_FAILS(OptionError, "no figure 'validation_loss'",
              fit(small_net(), line_data(8), {.monitor = "validation_loss"}));
  CHECK_FAILS(OptionError, "cannot use the device 'xla'",
              fit(small_net(), line_data(8), {.device = at::kXLA}));

  optim::SGD stranger{small_net()->parameters(), 0.1};
  DataLoader loader{line_data(8)};
  CHECK_FAILS(OptionError, "none of the module's",
              Trainer{small_net(), stranger, SquaredError{}}.fit(loader));
}
