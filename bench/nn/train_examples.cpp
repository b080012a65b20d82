// train-digits and train-sequences: the networks of the two examples, fed and trained as they are there.
#include <cauce/data/sequence_dataset.hpp>
#include <cauce/data/transformed.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/trainer.hpp>

#include <torch/optim/adamw.h>

#include "support/harness.hpp"

namespace cauce::bench {
namespace {

/// Times the epochs of a new network, and scores the last one that was trained.
template <class Net, class Settings, class Data, class Held>
Work training(const Input& input, const Settings& settings, const Data& data, const Held& held_out,
              std::optional<double> clip) {
  const auto net = std::make_shared<Net>(nullptr);
  const LoaderOptions batches{.batch_size = static_cast<std::size_t>(input.shape.at("batch")),
                              .shuffle = true};
  const TrainerOptions options{.epochs = static_cast<std::size_t>(input.shape.at("epochs")),
                               .schedule = OneCycleLR{},
                               .clip_grad_norm = clip};
  return {[=] {
            *net = Net{settings};
            torch::optim::AdamW adam{(*net)->parameters(), 0.01};
            DataLoader loader{data, batches};
            Trainer{*net, adam, CrossEntropy{}, options}.fit(loader);
          },
          [=] {
            torch::optim::AdamW unused{(*net)->parameters()};
            DataLoader loader{held_out, {.batch_size = 256}};
            return Quality{
                {"accuracy",
                 Trainer{*net, unused, CrossEntropy{}, {.metrics = {accuracy_metric()}}}.evaluate(loader).at(
                     "accuracy")}};
          }};
}

at::Tensor array(const Input& input, const std::string& name) {
  return to_tensor(input.data.tensors.at(name));
}

Work digits(const Input& input) {
  const auto images = [&](const std::string& side) {
    return ImageDataset{array(input, side + "x"), array(input, side + "y")};
  };
  const Normalize normalize{{0.3}, {0.38}};
  const RandomAffine affine{.degrees = 10, .translate = 0.06, .scale = {0.9, 1.1}};
  return training<ConvNet>(input, ConvNetOptions{},
                           augment(images(""), {LabelRules{}.keeps_all(), {affine, normalize}}),
                           transform(images("held_"), {normalize}), std::nullopt);
}

Work sequences(const Input& input) {
  const auto dataset = [&](const std::string& side) {
    const auto lengths = input.data.tensors.at(side + "lengths").items<std::int64_t>();
    return SequenceDataset{Ragged{array(input, side + "x"), Rows(lengths.begin(), lengths.end())},
                           array(input, side + "y")};
  };
  const SequenceClassifierOptions settings{.input_size = input.shape.at("features"),
                                           .classes = input.shape.at("classes"),
                                           .hidden_size = input.shape.at("hidden"),
                                           .bidirectional = true,
                                           .dropout = 0.2};
  return training<SequenceClassifier>(input, settings, dataset(""), dataset("held_"), 1);
}

const Case digits_case{"train-digits", digits};
const Case sequences_case{"train-sequences", sequences};

}  // namespace
}  // namespace cauce::bench
