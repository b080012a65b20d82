// cauce's side of the loader rows, with default options but for the batch size and shuffling.
#include <cauce/data.hpp>

#include "epoch.hpp"

namespace cauce::bench {
namespace {

at::Tensor tensor(const Input& input, const std::string& name) {
  return view_tensor(input.data.tensors.at(name));
}

template <class Data, class InputsOf>
Work shuffled_epoch(const Input& input, Data data, InputsOf inputs_of) {
  DataLoader loader{std::move(data),
                    {.batch_size = static_cast<std::size_t>(input.shape.at("batch")), .shuffle = true}};
  return epoch_work(std::make_shared<decltype(loader)>(std::move(loader)), inputs_of);
}

template <class Data>
Work augmented_epoch(const Input& input, Data data, std::vector<Transform> steps) {
  return shuffled_epoch(input, augment(std::move(data), {LabelRules{}.keeps_all(), std::move(steps)}),
                        [](const Example<>& batch) { return batch.x; });
}

int side(const Input& input) { return static_cast<int>(input.shape.at("side")); }

Work rows(const Input& input) {
  return shuffled_epoch(input, TensorDataset{tensor(input, "x"), tensor(input, "y")},
                        [](const auto& batch) { return std::get<0>(batch); });
}

Work sequences(const Input& input) {
  const Array<std::int64_t> lengths = input.data.tensors.at("lengths").items<std::int64_t>();
  const Ragged ragged{tensor(input, "x"), Rows(lengths.begin(), lengths.end())};
  return shuffled_epoch(input, SequenceDataset{ragged, tensor(input, "y")},
                        [](const Example<Padded>& batch) { return batch.x.values; });
}

Work images(const Input& input) {
  return augmented_epoch(input, ImageDataset{tensor(input, "x"), tensor(input, "y")},
                         {RandomCrop{.height = side(input), .padding = 4}, RandomHorizontalFlip{},
                          Normalize{{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}}});
}

Work jpeg(const Input& input) {
  return augmented_epoch(input, ImageFolder{input.folder / "photos"}, {RandomResizedCrop{side(input)}});
}

const Case cases[] = {{"rows", rows}, {"sequences", sequences}, {"images", images}, {"jpeg", jpeg}};

}  // namespace
}  // namespace cauce::bench
