// Trains a small convolutional network on the 8 x 8 digits, with augmentation, and scores it on held-out
// images.
//
//     digits [FOLDER]
//
// With a folder, the run keeps checkpoints there: stop it with Ctrl-C, and run it again to go on.
#include <cauce/core/progress_bar.hpp>
#include <cauce/data/transformed.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/manifest.hpp>
#include <cauce/nn/network_file.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/tabular/split.hpp>

#include <torch/optim/adamw.h>

using namespace cauce;

namespace {

constexpr Seed seed = 0;
constexpr double least_accuracy = 0.98;

/// The task's rows as images with values from 0 to 1.
ImageDataset images_of(const Task& task) {
  return ImageDataset{to_tensor(task.features()).view({-1, 1, 8, 8}) / 16, Targets::of(task).y};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "";
  const Task digits{read_csv(CAUCE_DATASETS "/digits.csv"), {.target = "target"}};
  const auto [train, test] = train_test_split(digits, {.test_size = 0.25, .seed = seed});

  const Normalize normalize{{0.3}, {0.38}};
  const Augmentation augmentation{
      LabelRules{}.keeps_all(),
      {RandomAffine{.degrees = 10, .translate = 0.06, .scale = {0.9, 1.1}}, normalize}};
  const InferenceTransform inference{ImageContract{.channels = 1, .height = 8, .width = 8}, {normalize}};
  DataLoader training{augment(images_of(train), augmentation),
                      {.batch_size = 64, .shuffle = true, .seed = seed}};
  DataLoader held_out{transform(images_of(test), inference), {.batch_size = 256}};

  ProgressBar bar{stderr};
  const ObserverScope scope{bar};
  const ConvNet net{ConvNetOptions{.in_channels = 1, .classes = 10, .seed = seed}};
  torch::optim::AdamW adam{net->parameters(), 0.01};
  // The schedule fixes the run's length, so the test images have no say in it.
  Trainer{net,
          adam,
          CrossEntropy{},
          {.epochs = 20,
           .schedule = OneCycleLR{},
           .checkpoints = folder,
           .stop_on_signal = !folder.empty(),
           .seed = seed}}
      .fit(training);

  const Figures scores =
      Trainer{net, adam, CrossEntropy{}, {.metrics = {accuracy_metric()}}}.evaluate(held_out);
  fmt::print("{} held-out images: accuracy {:.4f}, log-loss {:.4f}\n", test.rows(), scores.at("accuracy"),
             scores.at("loss"));

  if (!folder.empty()) {
    save_network(folder / "digits.cauce", *net, {.transform = inference, .labels = digits.labels().classes});
    Manifest{.seeds = {{"all", seed}}, .files = {folder}}.save(folder / "manifest.json");
  }
  return scores.at("accuracy") >= least_accuracy ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
