#include <cauce/core/conformance.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/scalers.hpp>

#include <torch/nn/modules/rnn.h>

#include "support.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace nn = torch::nn;

namespace {

struct Gated : nn::Module {
  static constexpr std::string_view step_name = "Gated";

  Gated(std::int64_t inputs, std::int64_t outputs)
      : hidden{register_module("hidden", nn::Linear{inputs, 16})},
        head{register_module("head", nn::Linear{8, outputs})} {}
  at::Tensor embed(const at::Tensor& x) { return torch::glu(hidden(x)); }
  at::Tensor forward(const at::Tensor& x) { return head(torch::dropout(embed(x), 0.1, is_training())); }

  nn::Linear hidden;
  nn::Linear head;
};

Padded ragged_batch(const std::vector<std::int64_t>& lengths, double padding = 0) {
  Random random{4};
  std::vector<at::Tensor> sequences;
  sequences.reserve(lengths.size());
  for (const std::int64_t length : lengths) sequences.push_back(keyed_uniform({length, 3}, 2, random));
  return pad(sequences, {.value = padding});
}

/// Checks the last states, and every gradient, against LibTorch's own layers.
template <class Layers>
void check_against(Layers theirs, const SequenceClassifierOptions& options, at::ScalarType type) {
  SequenceClassifier ours{options};
  ours->to(type);
  theirs->to(type);
  const StateDict our_weights = state_dict(*ours->named_children()["rnn"]);
  load_state_dict(*theirs, our_weights);
  Padded batch = ragged_batch({4, 1, 90, 7, 7, 60, 80, 2, 33});
  batch.values = batch.values.to(type).requires_grad_();

  const auto state = std::get<1>(theirs->forward_with_packed_input(pack(batch)));
  at::Tensor hidden;
  if constexpr (std::same_as<Layers, nn::LSTM>) {
    hidden = std::get<0>(state);
  } else {
    hidden = state;
  }
  const at::Tensor expected = options.bidirectional ? torch::cat({hidden[-2], hidden[-1]}, 1) : hidden[-1];
  const at::Tensor found = ours->embed(batch);
  CHECK(gap(found, expected) < 1e-5);

  expected.sin().sum().backward();
  const at::Tensor of_values = std::exchange(batch.values.mutable_grad(), {});
  found.sin().sum().backward();
  CHECK(gap(batch.values.grad(), of_values) < 1e-5);
  for (const auto& [name, weight] : state_dict(*theirs))
    CHECK(gap(our_weights.at(name).grad(), weight.grad()) < 5e-5);
}

}  // namespace

TEST_CASE("the fused recurrent layers are LibTorch's, forward and backward") {
  const auto check = [](at::ScalarType type) {
    check_against(nn::GRU{3, 5}, {.input_size = 3, .hidden_size = 5}, type);
    check_against(nn::GRU{nn::GRUOptions{3, 19}.num_layers(2).bidirectional(true)},
                  {.input_size = 3, .hidden_size = 19, .num_layers = 2, .bidirectional = true}, type);
    check_against(
        nn::LSTM{nn::LSTMOptions{3, 19}.num_layers(2).bidirectional(true)},
        {.input_size = 3, .cell = Cell::lstm, .hidden_size = 19, .num_layers = 2, .bidirectional = true},
        type);
  };
  on_each_simd_target([&] { check(at::kFloat); });
  check(at::kDouble);
}

TEST_CASE("a sequence classifier ignores the padding, takes empty sequences, and shows NaN in a real step") {
  SequenceClassifier net{SequenceClassifierOptions{.input_size = 3}};
  CHECK(gap(net(ragged_batch({2, 0, 5}, missing_number)), net(ragged_batch({2, 0, 5}))) == 0);
  CHECK(net->embed(ragged_batch({2, 0, 5}))[1].abs().sum().item<double>() == 0);
  CHECK(net(ragged_batch({0, 0})).size(0) == 2);

  const Padded broken = ragged_batch({2, 5});
  broken.values[0][0][1] = missing_number;
  CHECK(net(broken).isnan().any(1).equal(torch::tensor({true, false})));
  CHECK_FAILS(DataError, "expected 4 features",
              SequenceClassifier{SequenceClassifierOptions{.input_size = 4}}(broken));
  CHECK_FAILS(OptionError, "hidden_size", SequenceClassifier{SequenceClassifierOptions{.hidden_size = 0}});
}

TEST_CASE("the ready-made modules read no global generator, and take any size of image") {
  const at::Tensor before = at::detail::getDefaultCPUGenerator().get_state();
  ConvNet net{ConvNetOptions{.in_channels = 3}};
  for (const std::int64_t side : {1, 9, 32})
    CHECK(net(torch::ones({2, 3, side, side})).sizes().equals({2, 10}));
  SequenceClassifier{SequenceClassifierOptions{.input_size = 3, .dropout = 0.5}}(ragged_batch({2}));
  CHECK(at::detail::getDefaultCPUGenerator().get_state().equal(before));
  CHECK_FAILS(DataError, "expected images x 3", net(torch::ones({2, 1, 8, 8})));
}

TEST_CASE("keyed dropout drops its share, keeps the mean, and is the same on every instruction set") {
  const auto dropped = [](Seed seed) {
    Random random{seed};
    return keyed_dropout(torch::ones({100'003}), 0.3, random);
  };
  const at::Tensor first = dropped(1);
  CHECK(std::abs(first.eq(0).sum().item<double>() / 1e5 - 0.3) < 0.005);
  CHECK(std::abs(first.mean().item<double>() - 1) < 0.01);
  CHECK(std::abs((first * dropped(2)).mean().item<double>() - 1) < 0.015);
  CHECK(std::abs((first * first.roll(1)).mean().item<double>() - 1) < 0.015);
  on_each_simd_target([&] { CHECK(dropped(1).equal(first)); });
}

TEST_CASE("a module of one's own is a step") {
  const Registry registry =
      builtin_steps().with<ModuleClassifier<Gated>, ModuleRegressor<Gated>, ModuleTransformer<Gated>>();
  for (const char* name : {"GatedClassifier", "GatedRegressor", "GatedTransformer"})
    CHECK(check_conformance(registry.step(name).with("max_iter", 1), registry) == Names{});

  const Task task = conformance_task(ModuleRegressor<Gated>::traits());
  const Model model =
      Pipeline{StandardScaler{}, ModuleRegressor<Gated>{{.learning_rate_init = 0.01}}}.fit(task);
  CHECK(evaluate(model, task)["r2"] > 0.6);  // The noise leaves 0.71 to explain.
  CHECK(embed(model, task).columns().size() == 8);
  CHECK(largest_gap(model.outputs(task.features().slice(7, 1)), {model.outputs(task.features())[7]}) < 1e-5);
}

TEST_CASE("one error lists all the names that do not fit, and nothing is loaded") {
  nn::Sequential net = small_net();
  StateDict given = state_dict(*small_net(0, 6));
  given["3.bias"] = torch::ones({1});
  given["extra"] = given.extract("0.bias").mapped();
  CHECK_FAILS(DataError,
              "missing: '0.bias'; extra: 'extra'; misshapen: '0.weight' is [6, 3], not [5, 3], '3.weight' is "
              "[1, 6], not [1, 5]",
              load_state_dict(*net, given));
  CHECK(gap(*net, *small_net()) == 0);

  const ScratchFolder folder;
  CHECK_FAILS(FileError, "torch.save(dict(", read_weights(folder.write("cut.pt", "PK\x03\x04 and no more")));
  CHECK_FAILS(FileError, "not a safetensors file", read_weights(folder.write("text", "weights")));
}

TEST_CASE("a module, its preparation, its transform and its labels are one file") {
  const ScratchFolder folder;
  const Table table{{"a", Column::of_numbers({1, 5})}};
  const ConvNet net{ConvNetOptions{.seed = 1}};
  save_network(folder / "net", *net,
               {StandardScaler{}.fit(table), InferenceTransform{Normalize{{0.5}, {0.25}}},
                Classes{Column::of_integers({3, 7})}});

  ConvNet loaded{ConvNetOptions{.seed = 2}};
  const auto [preparation, transform, labels] = load_network(folder / "net", *loaded);
  CHECK(gap(*loaded, *net) == 0);
  CHECK_FALSE(loaded->is_training());
  CHECK(preparation->transform(table)[0] == Column::of_numbers({-1, 1}));
  CHECK((*transform)(torch::ones({1, 1, 1})).item<double>() == 2);
  CHECK(labels.values() == Column::of_integers({3, 7}));
  CHECK_FAILS(FileError, "missing: '0.bias'", load_network(folder / "net", *small_net()));
}

TEST_CASE("the one-pass losses are LibTorch's, with their gradients") {
  Random random{6};
  const at::Tensor weights = keyed_uniform({21}, 1, random).abs();
  const auto check = [&](const auto& loss, std::int64_t width, const at::Tensor& target) {
    const at::Tensor output = keyed_uniform({21, width}, 30, random).requires_grad_();
    const BatchLoss expected = mean_over_rows(loss(output, target), 21, weights);
    (expected.value * 2).backward();
    const at::Tensor gradient = std::exchange(output.mutable_grad(), {});
    const BatchLoss found = cauce::detail::mean_loss(loss, output, target, weights);
    found.backward(2);
    CHECK(found.value.item<double>() == doctest::Approx(expected.value.item<double>()));
    CHECK(found.weight == doctest::Approx(expected.weight));
    CHECK(gap(output.grad(), gradient) < 1e-5);
  };
  on_each_simd_target([&] {
    check(CrossEntropy{}, 5, torch::arange(21) % 5);
    check(CrossEntropy{}, 2, torch::arange(21) % 2);
    check(CrossEntropy{}, 1, torch::arange(21) % 2);
    check(CrossEntropy{}, 1, weights.flip(0).unsqueeze(1));
    check(SquaredError{}, 1, weights.flip(0));
  });
}
