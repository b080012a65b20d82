// Writes what cauce gives for the cases in tests/peers to FOLDER/answers.safetensors.
#include <cauce/data.hpp>

#include <fmt/format.h>

#include "images/pixel_kernels.hpp"

namespace {

using namespace cauce;

struct Positions {
  static std::size_t size() { return 50; }
  static std::size_t get(std::size_t row) { return row; }
};

// The rows of a whole epoch, of one batch, and of two more epochs.
StoredTensor visited(const LoaderOptions& options) {
  DataLoader loader{Positions{}, options};
  std::vector<std::int64_t> rows;
  for (int epoch = 0; epoch < 4; ++epoch) {
    for ([[maybe_unused]] const at::Tensor& batch : loader) {
      rows.insert(rows.end(), loader.rows().begin(), loader.rows().end());
      if (epoch == 1) break;
    }
  }
  return StoredTensor::of(Array{rows});
}

void answer_orders(TensorFile& answers) {
  std::vector<double> weights(Positions::size());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = 1.0 + i % 7;
  const std::map<std::string, Sampler> samplers{
      {"random", RandomSampler{}},
      {"longer", RandomSampler{.num_samples = 120}},
      {"replacement", RandomSampler{true, 70}},
      {"subset", SubsetRandomSampler{{4, 8, 15, 16, 23, 42}}},
      {"weighted", WeightedRandomSampler{weights}},
      {"weighted_once", WeightedRandomSampler{weights, 20, false}},
      {"padded_shard", DistributedSampler{4, 3, true, Uneven::pad}},
      {"dropped_shard", DistributedSampler{4, 1, true, Uneven::drop}}};
  for (const auto& [name, sampler] : samplers)
    answers.tensors[name] = visited({.batch_size = 8, .sampler = sampler, .seed = 5});
  for (const std::size_t size : {8, 50, 64}) {
    answers.tensors[fmt::format("shuffle_{}", size)] =
        visited({.batch_size = size, .shuffle = true, .seed = 5});
  }
  answers.tensors["shuffle_drop"] =
      visited({.batch_size = 8, .shuffle = true, .seed = 5, .last_batch = LastBatch::drop});
}

void answer_geometry(TensorFile& answers, const TensorFile& given) {
  const AnnotatedSample scene{.raster = image_of(view_tensor(given.tensors.at("image"))),
                              .objects = {{{12, 9, 30, 25}}},
                              .mask = given.tensors.at("mask").items<std::int32_t>()};
  const auto colours = [](auto kernel) {
    return [=](AnnotatedSample& sample, Draw&) { sample.raster.edit(kernel); };
  };
  const std::map<std::string, Transform> steps{
      {"horizontal_flip", RandomHorizontalFlip{1}},
      {"vertical_flip", RandomVerticalFlip{1}},
      {"quarter_turn", RandomQuarterTurn{{1}}},
      {"pad", Pad{3, 2}},
      {"center_crop", CenterCrop{20, 32}},
      {"larger_center_crop", CenterCrop{41, 61}},
      {"smaller", Resize{11, 16}},
      {"larger", Resize{64, 80}},
      {"shorter", ResizeShorter{23}},
      {"normalize", Normalize{{0.1, 0.2, 0.3}, {0.5, 1, 2}}},
      {"resized_crop",
       [](AnnotatedSample& sample, Draw& draw) {
         crop(sample, {7, 4, 41, 25}, draw.rules);
         resize(sample, 32, 32, draw.rules);
       }},
      {"affine",
       [](AnnotatedSample& sample, Draw& draw) { affine(sample, {25, 3, -2, 0.9, 10, -5}, draw.rules); }},
      {"hue", colours([](std::span<float> planes) { cauce::detail::shift_hue(planes, -0.2F); })},
      {"saturation", colours([](std::span<float> planes) {
         cauce::detail::scale_saturation(planes, {0.2989F, 0.587F, 0.114F}, 1.4F);
       })}};
  for (const auto& [name, step] : steps) {
    AnnotatedSample sample = scene;
    Augmentation{LabelRules{}.keeps_all(), {step}}.apply(sample, Random{0});
    const auto [x1, y1, x2, y2] = sample.objects.at(0).box;
    answers.tensors[name + ".image"] = to_stored(to_tensor(sample.raster));
    answers.tensors[name + ".mask"] = StoredTensor::of(sample.mask);
    answers.tensors[name + ".box"] = StoredTensor::of(Array{std::vector{x1, y1, x2, y2}});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw OptionError{"usage: data-answers FOLDER"};
  const std::filesystem::path folder = argv[1];
  TensorFile answers;
  answer_orders(answers);
  if (exists(folder / "scene.safetensors")) {
    answer_geometry(answers, TensorFile::read(folder / "scene.safetensors"));
    for (const auto& file : std::filesystem::directory_iterator{folder / "images"}) {
      answers.tensors[file.path().filename()] = to_stored(to_tensor(read_image(file)));
    }
  }
  answers.write(folder / "answers.safetensors");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
