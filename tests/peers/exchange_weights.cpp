// The C++ side of test_weights.py.
//
//     exchange_weights mlp|gru|lstm|conv WEIGHTS FOLDER
//
// Loads the weights, runs the inputs in FOLDER/inputs, trains one epoch on them, and runs them again. It
// writes both outputs and the trained weights. `exchange_weights schedules` prints the factors of four
// schedules.
#include <cauce/data/tensor_dataset.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/nn/weights.hpp>

#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/sgd.h>

using namespace cauce;
namespace fs = std::filesystem;
namespace nn = torch::nn;

namespace {

template <class Net, class Inputs>
void exchange(Net net, const fs::path& weights, const fs::path& folder, const Inputs& x,
              const at::Tensor& y) {
  load_weights(*net, weights);
  net->eval();
  TensorFile outputs;
  outputs.tensors["loaded"] = to_stored(net->forward(x));

  torch::optim::SGD sgd{net->parameters(), 0.1};
  DataLoader loader{TensorDataset{y}, {.batch_size = static_cast<std::size_t>(y.size(0))}};
  const auto step = [&](const auto& /*batch*/) {
    return BatchLoss{CrossEntropy{}(net->forward(x), y).mean()};
  };
  Trainer{net, sgd, step, {.epochs = 1}}.fit(loader);
  outputs.tensors["trained"] = to_stored(net->forward(x));
  outputs.write(folder / "outputs");
  save_weights(*net, folder / "trained");
}

void print_schedules() {
  const std::vector<double> scores{5, 4, 4, 4.5, 3.9999, 4, 4, 4, 4, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
  const ReduceLROnPlateau plateau{.factor = 0.5, .patience = 1, .cooldown = 1, .min_factor = 0.05};
  for (const Schedule& schedule :
       std::vector<Schedule>{StepLR{3, 0.5}, OneCycleLR{}, CosineLR{.min_factor = 0.1}, plateau}) {
    for (std::size_t i = 0; i < scores.size(); ++i)
      fmt::print("{} ", rate_factor(schedule, {i, scores.size(), i, std::span{scores}.first(i)}));
    fmt::print("\n");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& kind = words.at(1);
  if (kind == "schedules") {
    print_schedules();
    return 0;
  }
  const fs::path weights = words.at(2);
  const fs::path folder = words.at(3);
  const StateDict inputs = read_weights(folder / "inputs");
  const at::Tensor& x = inputs.at("x");
  const at::Tensor& y = inputs.at("y");
  if (kind == "mlp") {
    exchange(nn::Sequential{nn::Linear{5, 8}, nn::BatchNorm1d{8}, nn::ReLU{}, nn::Linear{8, 3}}, weights,
             folder, x, y);
  } else if (kind == "conv") {
    exchange(ConvNet{ConvNetOptions{.in_channels = 2, .classes = 3, .widths = {4, 6}, .dropout = 0}}, weights,
             folder, x, y);
  } else {
    const SequenceClassifierOptions options{.input_size = 5,
                                            .classes = 3,
                                            .cell = kind == "gru" ? Cell::gru : Cell::lstm,
                                            .hidden_size = 7,
                                            .num_layers = 2,
                                            .bidirectional = true};
    exchange(SequenceClassifier{options}, weights, folder, Padded{x, inputs.at("lengths"), inputs.at("mask")},
             y);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
