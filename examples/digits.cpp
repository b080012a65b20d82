// Trains a small convolutional network on the 8 x 8 digits, with augmentation, and scores it on held-out
// images.
//
//     digits [FOLDER]
//
// With a folder, the run keeps checkpoints there: stop it with Ctrl-C, and run it again to go on. At
// the end it saves digits.cauce, and gallery.cauce for serving/similar_images.
#include <cauce/core/progress_bar.hpp>
#include <cauce/data/transformed.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/manifest.hpp>
#include <cauce/nn/network_file.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/neighbors.hpp>
#include <cauce/tabular/split.hpp>

#include <torch/optim/adamw.h>

using namespace cauce;

namespace {

constexpr Seed seed = 0;
constexpr double least_accuracy = 0.98;

/// The task's rows as images of bytes, such as a PNG file holds.
ImageDataset images_of(const Task& task) {
  const at::Tensor pixels = (to_tensor(task.features()) * 255 / 16).round().to(at::kByte);
  return ImageDataset{pixels.view({-1, 1, 8, 8}), Targets::of(task).y};
}

/// An index over the embeddings of the task's images, in which each has its label as an id.
Model gallery_of(const Task& task, ConvNetImpl& net, const InferenceTransform& inference) {
  net.eval();
  DataLoader all{transform(images_of(task), inference), {.batch_size = task.rows()}};
  const at::Tensor vectors = net.embed((*all.begin()).x);
  const Table table = embedding_table(to_array<float>(vectors), vectors.size(1));
  return NearestNeighbors{}.fit({table.with("label", task.target()), {.ids = {"label"}}});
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
  ConvNet net{ConvNetOptions{.in_channels = 1, .classes = 10, .seed = seed}};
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
    gallery_of(digits, *net, inference).save(folder / "gallery.cauce");
    Manifest{.seeds = {{"all", seed}}, .files = {folder}}.save(folder / "manifest.json");
  }
  return scores.at("accuracy") >= least_accuracy ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
