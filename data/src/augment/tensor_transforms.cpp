// Where augmentation meets tensors: transformed datasets, serving and mixing.
#include <cauce/data/mixing.hpp>
#include <cauce/data/transformed.hpp>

#include <numeric>

#include "augment/checks.hpp"
#include "augment/mix_plan.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

bool holds_codes(const at::Tensor& tensor, std::int64_t dimensions) {
  return tensor.defined() && tensor.scalar_type() == at::kLong && tensor.dim() == dimensions;
}

// Step targets that are no class codes move by way of a mask that numbers the steps from 1.
PixelMask step_numbers(std::size_t steps) {
  Buffer<std::int32_t> numbers{steps};
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

at::Tensor moved_targets(const at::Tensor& targets, const PixelMask& numbers) {
  const at::Tensor places = to_tensor(numbers).to(at::kLong).sub(1);
  if (places.lt(0).logical_or(places.ge(targets.size(0))).any().item<bool>()) {
    throw DataError{"a transform added steps, for which there is no target"};
  }
  return targets.index_select(0, places);
}

void check_mixable(const Example<>& batch) {
  if (!batch.x.defined() || batch.x.dim() < 2 || batch.x.scalar_type() != at::kFloat ||
      batch.x.numel() == 0 || !holds_codes(batch.y, 1) || batch.y.size(0) != batch.x.size(0)) {
    throw DataError{"mixing needs Float inputs and a Long class code for each; found {} and {}",
                    shape_text(batch.x), shape_text(batch.y)};
  }
  if (batch.weight.defined())
    throw DataError{"samples with weights cannot be mixed; draw them by weight instead"};
}

}  // namespace

at::Tensor InferenceTransform::operator()(Raster raster) const {
  AnnotatedSample sample{std::move(raster)};
  apply(sample);
  return to_tensor(sample.raster);
}

at::Tensor InferenceTransform::operator()(const at::Tensor& input) const {
  if (std::holds_alternative<SeriesContract>(contract_)) return (*this)(series_of(input));
  const auto* image = std::get_if<ImageContract>(&contract_);
  return (*this)(image != nullptr ? image_of(input, image->layout, image->channel_order) : image_of(input));
}

detail::SampleEditor::SampleEditor(std::variant<Augmentation, InferenceTransform> pipeline,
                                   DatasetInfo dataset)
    : pipeline_{std::move(pipeline)}, info_{std::move(dataset)} {
  const auto* augmentation = std::get_if<Augmentation>(&pipeline_);
  if (augmentation == nullptr) {
    if (info_.random)
      throw OptionError{"an inference transform needs fixed samples, but this dataset's are random"};
    return;
  }
  const Dictionary& named = augmentation->rules().classes();
  if (named.size() > 0 && info_.classes.size() > 0 && named != info_.classes) {
    throw OptionError{"the label rules have the classes {}, but the dataset has {}",
                      quoted_list(named.levels()), quoted_list(info_.classes.levels())};
  }
  info_.random = true;
  info_.thread_safe &= augmentation->info().thread_safe;
}

AnnotatedSample detail::SampleEditor::operator()(AnnotatedSample sample, Random random) const {
  if (const auto* augmentation = std::get_if<Augmentation>(&pipeline_)) {
    augmentation->apply(sample, random);
  } else {
    std::get<InferenceTransform>(pipeline_).apply(sample);
  }
  return sample;
}

Example<> detail::SampleEditor::operator()(Example<> example, Random random) const {
  const std::int64_t dimensions = example.x.defined() ? example.x.dim() : 0;
  const bool step_codes = info_.step_targets && holds_codes(example.y, 1);
  AnnotatedSample sample{dimensions == 3 ? image_of(example.x) : series_of(example.x)};
  if (holds_codes(example.y, 0)) sample.label = example.y.item<std::int64_t>();
  if (info_.step_targets)
    sample.mask = step_codes ? to_array<std::int32_t>(example.y) : step_numbers(example.y.size(0));

  const auto label = sample.label;
  sample = (*this)(std::move(sample), random);
  example.x = dimensions == 1 ? to_tensor(sample.raster).squeeze(1) : to_tensor(sample.raster);
  if (sample.label != label) example.y = to_tensor(Array{std::vector{sample.label.value()}}).squeeze(0);
  if (info_.step_targets) {
    if (sample.mask.size() != sample.raster.shape().area())
      throw DataError{"the steps and their targets differ in number"};
    example.y = step_codes ? to_tensor(sample.mask).to(at::kLong) : moved_targets(example.y, sample.mask);
  }
  return example;
}

void detail::SampleEditor::identify(Fingerprint& fingerprint) const {
  std::visit([&](const auto& pipeline) { fingerprint.add(pipeline.info().description); }, pipeline_);
  if (const auto* augmentation = std::get_if<Augmentation>(&pipeline_))
    augmentation->rules().identify(fingerprint);
}

Mixer::Mixer(std::vector<Method> methods, std::size_t class_count)
    : methods_{std::move(methods)}, class_count_{class_count} {
  if (methods_.empty()) throw OptionError{"mixing needs at least one method"};
  if (class_count_ == 0) throw OptionError{"the dataset does not name its classes; give mix their number"};
  for (const Method& method : methods_)
    std::visit([](auto each) { require_option("alpha", each.alpha, 1e-6, 1e6); }, method);
}

Example<> Mixer::operator()(const Example<>& batch, const BatchRequest& request) const {
  check_mixable(batch);
  Random random = request.batch_random();
  const Method& method = methods_[random.below(methods_.size())];
  const double alpha = std::visit([](auto each) { return each.alpha; }, method);
  const at::Tensor& x = batch.x;
  const std::size_t count = x.size(0);
  const std::size_t size = x.numel() / count;
  MixPlan plan{draw_beta(alpha, random)};
  if (std::holds_alternative<CutMix>(method)) {
    if (x.dim() != 4)
      throw DataError{"CutMix needs samples x channels x height x width; found {}", shape_text(x)};
    plan.cut({static_cast<int>(x.size(1)), static_cast<int>(x.size(2)), static_cast<int>(x.size(3))}, random);
  }

  const Array<float> inputs = view_stored(x).items<float>();
  const Array<std::int64_t> labels = view_stored(batch.y).items<std::int64_t>();
  Example<> mixed{request.empty(x.sizes().vec(), at::kFloat),
                  request.empty({x.size(0), static_cast<std::int64_t>(class_count_)}, at::kFloat).zero_()};
  for (const std::int64_t label : labels) {
    if (label < 0 || std::cmp_greater_equal(label, class_count_)) {
      throw DataError{"the label {} is none of the {} classes", label, class_count_};
    }
  }
  for (std::size_t own = 0; own < count; ++own) {
    const std::size_t other = (own + count - 1) % count;
    plan.mix(&inputs[own * size], &inputs[other * size],
             {mixed.x.mutable_data_ptr<float>() + own * size, size});
    float* shares = mixed.y.mutable_data_ptr<float>() + own * class_count_;
    shares[labels[own]] += static_cast<float>(plan.own_share);
    shares[labels[other]] += static_cast<float>(1 - plan.own_share);
  }
  return mixed;
}

void Mixer::identify(Fingerprint& fingerprint) const {
  fingerprint.add(class_count_);
  for (const Method& method : methods_) {
    std::visit([&](auto each) { fingerprint.add(method.index()).add(each.alpha); }, method);
  }
}

}  // namespace cauce
