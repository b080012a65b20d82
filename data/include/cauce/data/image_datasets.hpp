/// Images in a tensor or in files. Their samples are AnnotatedSample, ready for `augment` or `transform`.
///
///     const ImageFolder photos{"photos/train"};  // photos/train/cat/1.jpg, photos/train/dog/2.png, ...
///     const ImageDataset digits{pixels, labels};
#pragma once

#include <cauce/data/annotated_sample.hpp>
#include <cauce/data/example.hpp>

namespace cauce {

/// An image over a tensor of three dimensions, or of two for one channel. Bytes and float32 are shared, and
/// other floating types are converted. Throws DataError for any other tensor, or a value that is not finite.
Raster image_of(const at::Tensor& tensor, Layout layout = Layout::channels_first,
                ChannelOrder order = ChannelOrder::rgb);
/// Likewise, a series over a floating tensor of steps x features, or of steps alone.
Raster series_of(const at::Tensor& tensor);
/// The raster's values as float32: channels x height x width, or steps x features.
at::Tensor to_tensor(const Raster& raster);

/// A batch with all its annotations.
struct AnnotatedBatch {
  at::Tensor x;                                  ///< The rasters, as float32.
  at::Tensor y;                                  ///< The class codes, as int64. Undefined if there are none.
  at::Tensor masks;                              ///< Samples x height x width, as int64. Likewise.
  std::vector<std::vector<Object>> objects;      ///< For each sample.
  std::vector<std::vector<Keypoint>> keypoints;  ///< For each sample.
};

/// The samples as one batch. Throws DataError if their sizes differ, or only some have a label or a mask.
AnnotatedBatch stack_annotated(std::vector<AnnotatedSample> samples);

namespace detail {

/// As `stack_annotated` for the samples that `make(slot, row)` gives, each written as soon as it is made.
AnnotatedBatch gather_annotated(const BatchRequest& request,
                                const std::function<AnnotatedSample(std::size_t, std::size_t)>& make);

/// The batch as B: an AnnotatedBatch, or an Example of its rasters and class codes.
template <class B>
B batch_as(AnnotatedBatch batch) {
  if constexpr (std::same_as<B, AnnotatedBatch>) {
    return batch;
  } else {
    return {std::move(batch.x), std::move(batch.y)};
  }
}

}  // namespace detail

/// What a tensor of images holds.
struct ImageDatasetOptions {
  Layout layout = Layout::channels_first;          ///< That of each image.
  ChannelOrder channel_order = ChannelOrder::rgb;  ///< That of its colours.
  Dictionary classes = {};                         ///< The names of the class codes, if they have any.
};

/// Images of one size in a tensor whose first dimension counts them.
class ImageDataset {
 public:
  /// Each image is as for `image_of`. `labels` has a whole number for each, or is undefined.
  explicit ImageDataset(const at::Tensor& images, const at::Tensor& labels = {},
                        ImageDatasetOptions options = {});

  /// The names of the class codes.
  const Dictionary& classes() const { return options_.classes; }

  /// The methods of a Dataset.
  std::size_t size() const { return images_.shape[0]; }
  AnnotatedSample get(std::size_t row) const;
  static Example<> collate(std::vector<AnnotatedSample> samples);
  void prefetch(std::size_t row) const;
  DatasetInfo info() const { return {.thread_safe = true, .classes = classes()}; }
  void identify(Fingerprint& fingerprint) const;

 private:
  StoredTensor images_;
  RasterShape shape_;
  Array<std::int64_t> labels_;
  ImageDatasetOptions options_;
};

/// The JPEG and PNG files at any depth under a folder for each class, sorted by class and then by path. Names
/// that start with a full stop are left out.
class ImageFolder {
 public:
  /// The classes are the folders' names, sorted. Give a validation folder the `classes` of the training one;
  /// a folder outside them is then an error. Throws FileError if there is no image.
  explicit ImageFolder(std::filesystem::path root, const ImageOptions& options = {}, Dictionary classes = {});

  /// The names of the class codes.
  const Dictionary& classes() const { return labels_.levels(); }
  /// Each image's class.
  const Column& labels() const { return labels_; }
  /// One image's file.
  std::filesystem::path path(std::size_t row) const;

  /// The methods of a Dataset.
  std::size_t size() const { return files_->size(); }
  AnnotatedSample get(std::size_t row) const {
    return {read_image(path(row), options_), labels_.codes()[row]};
  }
  static Example<> collate(std::vector<AnnotatedSample> samples) {
    return ImageDataset::collate(std::move(samples));
  }
  DatasetInfo info() const { return {.thread_safe = true, .classes = classes()}; }
  void identify(Fingerprint& fingerprint) const;

 private:
  std::filesystem::path root_;
  ImageOptions options_;
  std::shared_ptr<const Names> files_;  // Under the root.
  Column labels_;
};

}  // namespace cauce
