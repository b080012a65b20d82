#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/data/image_datasets.hpp>

#include <numeric>

#include "datasets/row_copy.hpp"
#include "images/image_file.hpp"
#include "images/pixel_kernels.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

namespace fs = std::filesystem;
using Sizes = std::vector<std::int64_t>;

// The tensor's values as bytes or finite float32.
StoredTensor raster_values(const at::Tensor& tensor) {
  if (tensor.scalar_type() == at::kByte) return view_stored(tensor);
  if (!tensor.is_floating_point())
    throw DataError{"expected bytes or floating values; found {}", shape_text(tensor)};
  StoredTensor stored = view_stored(tensor.to(at::kFloat));
  if (!detail::summarize(stored.items<float>()).finite)
    throw DataError{"the input has a value that is NaN or infinite"};
  return stored;
}

// That of each image in a tensor with `leading` dimensions before an image's own.
RasterShape image_shape(const at::Tensor& tensor, int leading, Layout layout) {
  const std::int64_t own = tensor.defined() ? tensor.dim() - leading : 0;
  if (own < 2 || own > 3 || tensor.numel() == 0 ||
      std::cmp_greater(c10::multiply_integers(tensor.sizes().slice(leading)), Raster::max_values)) {
    throw DataError{"an image has two or three dimensions, and from 1 to {} values; found {}",
                    Raster::max_values, shape_text(tensor)};
  }
  const auto size = [&](int i) { return static_cast<int>(tensor.size(leading + i)); };
  if (own == 2) return {1, size(0), size(1)};
  return layout == Layout::channels_first ? RasterShape{size(0), size(1), size(2)}
                                          : RasterShape{size(2), size(0), size(1)};
}

Raster nth_image(const StoredTensor& images, std::size_t index, RasterShape shape, Layout layout,
                 ChannelOrder order) {
  const auto image = [&]<class T>(const T* values) {
    return Raster{Array<T>{{values + index * shape.size(), shape.size()}, images.bytes.owner()}, shape,
                  layout, order};
  };
  const void* values = images.bytes.data();
  return images.dtype == DType::u8 ? image(static_cast<const std::uint8_t*>(values))
                                   : image(static_cast<const float*>(values));
}

Sizes sizes_of(const Raster& raster) {
  const auto [channels, height, width] = raster.shape();
  return raster.is_series() ? Sizes{width, channels} : Sizes{channels, height, width};
}

// Fills a batch whose first sample says what it holds.
class BatchWriter {
 public:
  BatchWriter(const BatchRequest& request, const AnnotatedSample& first) : shape_{first.raster.shape()} {
    Sizes sizes = sizes_of(first.raster);
    sizes.insert(sizes.begin(), request.size());
    batch.x = request.empty(sizes, at::kFloat);
    values_ = batch.x.mutable_data_ptr<float>();
    if (first.label) {
      batch.y = request.empty({request.size()}, at::kLong);
      labels_ = batch.y.mutable_data_ptr<std::int64_t>();
    }
    if (!first.mask.empty())
      batch.masks = request.empty({request.size(), shape_.height, shape_.width}, at::kLong);
    batch.objects.resize(request.size());
    batch.keypoints.resize(request.size());
  }

  void write(std::size_t slot, AnnotatedSample& sample) {
    if (sample.raster.shape() != shape_) {
      throw DataError{"it is [{}], but the first of its batch is [{}]; resize or crop them to one size",
                      fmt::join(sizes_of(sample.raster), ", "), fmt::join(batch.x.sizes().slice(1), ", ")};
    }
    if (sample.label.has_value() != batch.y.defined() || sample.mask.empty() == batch.masks.defined()) {
      throw DataError{"only some samples of the batch have a label or a mask"};
    }
    sample.validate();
    sample.raster.write(values_ + slot * shape_.size());
    if (sample.label) labels_[slot] = *sample.label;
    if (!sample.mask.empty()) {
      std::ranges::copy(sample.mask, batch.masks.mutable_data_ptr<std::int64_t>() + slot * shape_.area());
    }
    batch.objects[slot] = std::move(sample.objects);
    batch.keypoints[slot] = std::move(sample.keypoints);
  }

  AnnotatedBatch batch;

 private:
  RasterShape shape_;
  float* values_;
  std::int64_t* labels_ = nullptr;
};

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

bool is_image(const fs::directory_entry& entry) {
  const std::string extension = ascii_lower(entry.path().extension().string());
  return (extension == ".jpg" || extension == ".jpeg" || extension == ".png") && entry.is_regular_file();
}

// The images under one class's folder, as sorted paths from the root.
Names list_images(const fs::path& root, const std::string& folder) {
  Names files;
  for (fs::recursive_directory_iterator entry{root / folder}; entry != fs::recursive_directory_iterator{};
       ++entry) {
    if (is_hidden(entry->path())) {
      entry.disable_recursion_pending();
    } else if (is_image(*entry)) {
      files.push_back(entry->path().lexically_relative(root).string());
    }
  }
  std::ranges::sort(files);
  return files;
}

Names list_folders(const fs::path& root) {
  Names folders;
  for (const fs::directory_entry& entry : fs::directory_iterator{root}) {
    if (entry.is_directory() && !is_hidden(entry.path())) folders.push_back(entry.path().filename().string());
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace

Raster image_of(const at::Tensor& tensor, Layout layout, ChannelOrder order) {
  const RasterShape shape = image_shape(tensor, 0, layout);
  return nth_image(raster_values(tensor), 0, shape, layout, order);
}

Raster series_of(const at::Tensor& tensor) {
  if (!tensor.defined() || tensor.dim() < 1 || tensor.dim() > 2 || !tensor.is_floating_point()) {
    throw DataError{"a series is floating values, steps x features; found {}", shape_text(tensor)};
  }
  return Raster::series(raster_values(tensor).items<float>(),
                        tensor.dim() == 1 ? 1 : static_cast<int>(tensor.size(1)));
}

at::Tensor to_tensor(const Raster& raster) {
  at::Tensor tensor = BatchRequest{}.empty(sizes_of(raster), at::kFloat);
  raster.write(tensor.mutable_data_ptr<float>());
  return tensor;
}

AnnotatedBatch detail::gather_annotated(
    const BatchRequest& request, const std::function<AnnotatedSample(std::size_t, std::size_t)>& make) {
  std::optional<BatchWriter> writer;
  request.for_each([&](std::size_t slot, std::size_t row) {
    AnnotatedSample sample = make(slot, row);
    if (!writer) writer.emplace(request, sample);
    writer->write(slot, sample);
  });
  return writer ? std::move(writer->batch) : AnnotatedBatch{};
}

AnnotatedBatch stack_annotated(std::vector<AnnotatedSample> samples) {
  Rows all(samples.size());
  std::iota(all.begin(), all.end(), 0);
  return detail::gather_annotated({.rows = all},
                                  [&](std::size_t, std::size_t row) { return std::move(samples[row]); });
}

ImageDataset::ImageDataset(const at::Tensor& images, const at::Tensor& labels, ImageDatasetOptions options)
    : shape_{image_shape(images, 1, options.layout)}, options_{std::move(options)} {
  images_ = raster_values(images);
  if (!labels.defined()) return;
  if (labels.dim() != 1 || labels.size(0) != images.size(0) ||
      !at::isIntegralType(labels.scalar_type(), true)) {
    throw DataError{"expected a whole number for each of the {} images; found {}", size(),
                    shape_text(labels)};
  }
  labels_ = to_array<std::int64_t>(labels);
  const auto [lowest, highest] = std::ranges::minmax(labels_);
  if (classes().size() > 0 && (lowest < 0 || std::cmp_greater_equal(highest, classes().size()))) {
    throw DataError{"the labels run from {} to {}, but there are {} classes", lowest, highest,
                    classes().size()};
  }
}

AnnotatedSample ImageDataset::get(std::size_t row) const {
  require_row(row, size());
  return {nth_image(images_, row, shape_, options_.layout, options_.channel_order),
          labels_.empty() ? std::nullopt : std::optional{labels_[row]}};
}

Example<> ImageDataset::collate(std::vector<AnnotatedSample> samples) {
  return detail::batch_as<Example<>>(stack_annotated(std::move(samples)));
}

void ImageDataset::prefetch(std::size_t row) const {
  if (row >= size()) return;
  const std::size_t bytes = images_.bytes.size() / size();
  prefetch_block(images_.bytes.data() + row * bytes, bytes, 4096);
  if (!labels_.empty()) prefetch_block(&labels_[row], 1);
}

void ImageDataset::identify(Fingerprint& fingerprint) const {
  fingerprint.add_items(images_.bytes).add(images_.shape).add_items(labels_);
  fingerprint.add(static_cast<int>(options_.layout)).add(static_cast<int>(options_.channel_order));
}

ImageFolder::ImageFolder(fs::path root, const ImageOptions& options, Dictionary classes) try
    : root_{std::move(root)}, options_{options} {
  detail::check_image_options(options);
  const Names folders = list_folders(root_);
  if (classes.size() == 0) classes = Dictionary{folders};
  Names files;
  std::vector<Code> codes;
  for (const std::string& folder : folders) {
    const Code code = classes.find(folder);
    if (code == missing_code) {
      throw DataError{"the folder '{}' is none of the classes {}", (root_ / folder).string(),
                      quoted_list(classes.levels())};
    }
    std::ranges::move(list_images(root_, folder), std::back_inserter(files));
    codes.resize(files.size(), code);
  }
  if (files.empty())
    throw FileError{"'{}' has no JPEG or PNG file in a folder for its class", root_.string()};
  files_ = std::make_shared<const Names>(std::move(files));
  labels_ = Column::of_codes(std::move(codes), std::move(classes));
} catch (const fs::filesystem_error& error) {
  throw FileError{"cannot list '{}': {}", error.path1().string(), error.code().message()};
}

fs::path ImageFolder::path(std::size_t row) const {
  require_row(row, size());
  return root_ / (*files_)[row];
}

// Reading every file would take as long as an epoch, so their sizes stand in for their contents.
void ImageFolder::identify(Fingerprint& fingerprint) const {
  fingerprint.add_items(labels_.codes()).add(options_.channels);
  for (const std::string& file : *files_) {
    std::error_code unreadable;
    fingerprint.add(file).add(std::to_string(fs::file_size(root_ / file, unreadable)));
  }
}

}  // namespace cauce
