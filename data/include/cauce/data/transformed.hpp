/// A dataset under an augmentation or an inference transform.
///
///     DataLoader training{augment(train_images, augmentation), {.batch_size = 128, .shuffle = true}};
///     DataLoader validation{transform(held_out_images, inference), {.batch_size = 128}};
///     DataLoader detection{augment<AnnotatedBatch>(scenes, augmentation), {.batch_size = 8}};
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/data/augmentation.hpp>
#include <cauce/data/image_datasets.hpp>

namespace cauce {
namespace detail {

/// Either kind of pipeline, applied to either kind of sample.
class SampleEditor {
 public:
  /// Throws OptionError if the dataset is random and the pipeline is for inference, or their classes differ.
  SampleEditor(std::variant<Augmentation, InferenceTransform> pipeline, DatasetInfo dataset);

  AnnotatedSample operator()(AnnotatedSample sample, Random random) const;
  Example<> operator()(Example<> example, Random random) const;
  /// That of the transformed dataset.
  const DatasetInfo& info() const { return info_; }
  void identify(Fingerprint& fingerprint) const;

 private:
  std::variant<Augmentation, InferenceTransform> pipeline_;
  DatasetInfo info_;
};

}  // namespace detail

/// What `augment` and `transform` return.
///
/// If the samples of D are AnnotatedSample, they are written straight into batches of type Batch. They may
/// also be Example, whose `x` is an image if it has three dimensions and otherwise a series; D then collates
/// them. Such a sample's `y` is its label if it is one int64, moves with the steps if D has step targets, and
/// otherwise stays.
template <Dataset D, class Batch = Example<>>
class Transformed {
  using Item = detail::SampleOf<D>;
  static constexpr bool annotated = std::same_as<Item, AnnotatedSample>;
  static_assert(
      annotated || std::same_as<Item, Example<>>,
      "samples must be AnnotatedSample or Example<>; ImageDataset makes them from a tensor of images");

 public:
  Transformed(D dataset, std::variant<Augmentation, InferenceTransform> pipeline)
      : dataset_{std::move(dataset)}, edit_{std::move(pipeline), info_of(dataset_)} {}

  /// The methods of a Dataset.
  std::size_t size() const { return dataset_.size(); }
  Item get(std::size_t row, Random random = Random{0}) const {
    return edit_(get_sample(dataset_, row, random.split(0)), random.split(1));
  }
  Batch get_batch(const BatchRequest& request) const
    requires annotated
  {
    return detail::batch_as<Batch>(detail::gather_annotated(request, [&](std::size_t slot, std::size_t row) {
      if (slot + 1 < request.rows.size()) prefetch_sample(dataset_, request.rows[slot + 1]);
      return get(row, request.random(slot));
    }));
  }
  auto collate(std::vector<Item> samples) const {
    if constexpr (annotated) {
      return detail::batch_as<Batch>(stack_annotated(std::move(samples)));
    } else {
      return collate_for(dataset_, std::move(samples));
    }
  }
  DatasetInfo info() const { return edit_.info(); }
  void identify(Fingerprint& fingerprint) const {
    identify_data(dataset_, fingerprint);
    edit_.identify(fingerprint);
  }

 private:
  D dataset_;
  detail::SampleEditor edit_;
};

/// The dataset with a new draw of the augmentation each time a sample is loaded. Split a dataset before this.
template <class Batch = Example<>, Dataset D>
Transformed<D, Batch> augment(D dataset, Augmentation augmentation) {
  return {std::move(dataset), std::move(augmentation)};
}

/// The dataset as the network sees it in validation and serving. Throws OptionError if it is already
/// augmented.
template <class Batch = Example<>, Dataset D>
Transformed<D, Batch> transform(D dataset, InferenceTransform inference) {
  return {std::move(dataset), std::move(inference)};
}

}  // namespace cauce
