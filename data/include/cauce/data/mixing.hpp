/// MixUp and CutMix, which blend each sample of a batch with the one before it, and their labels likewise.
///
///     DataLoader loader{mix(augment(photos, augmentation), {MixUp{}, CutMix{}}), {.batch_size = 64, .shuffle
///     = true}};
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/data/example.hpp>

#include <variant>

namespace cauce {

/// A weighted mean of two samples. The weight is drawn from Beta(alpha, alpha).
struct MixUp {
  double alpha = 1;
};

/// A rectangle of one image pasted into another. Its share is drawn from Beta(alpha, alpha), and the labels
/// are mixed by the area that is really pasted.
struct CutMix {
  double alpha = 1;
};

/// Mixes batches by one of its methods, chosen at random for each.
class Mixer {
 public:
  using Method = std::variant<MixUp, CutMix>;

  /// Throws OptionError if there is no method or no class, or an alpha is not above 0.
  Mixer(std::vector<Method> methods, std::size_t class_count);

  /// The batch has float32 inputs and int64 class codes. The result's `y` is float32, samples x classes.
  Example<> operator()(const Example<>& batch, const BatchRequest& request) const;
  /// Adds its options to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const;

 private:
  std::vector<Method> methods_;
  std::size_t class_count_;
};

/// What `mix` returns.
template <Dataset D>
class Mixed {
 public:
  Mixed(D dataset, Mixer mixer) : dataset_{std::move(dataset)}, mixer_{std::move(mixer)} {}

  /// The methods of a Dataset.
  std::size_t size() const { return dataset_.size(); }
  Example<> get(std::size_t /*row*/) const {
    throw OptionError{
        "mixing works on whole batches; mix after any map or concat, and with no collate function"};
  }
  Example<> get_batch(const BatchRequest& request) const {
    return mixer_(cauce::get_batch(dataset_, request), request);
  }
  DatasetInfo info() const {
    DatasetInfo info = info_of(dataset_);
    info.random = true;
    return info;
  }
  void identify(Fingerprint& fingerprint) const {
    identify_data(dataset_, fingerprint);
    mixer_.identify(fingerprint);
  }

 private:
  D dataset_;
  Mixer mixer_;
};

/// The dataset with mixed batches. `class_count` is needed if the dataset does not name its classes.
template <Dataset D>
Mixed<D> mix(D dataset, std::vector<Mixer::Method> methods, std::optional<std::size_t> class_count = {}) {
  Mixer mixer{std::move(methods), class_count.value_or(info_of(dataset).classes.size())};
  return {std::move(dataset), std::move(mixer)};
}

}  // namespace cauce
