/// The two kinds of transform pipeline: a random one for training, and a fixed one for validation and
/// serving.
///
///     const Normalize normalize{{0.49, 0.48, 0.45}, {0.25, 0.24, 0.26}};
///     const Augmentation augmentation{LabelRules{}.keeps_all(),
///                                     {RandomCrop{.height = 32, .padding = 4}, RandomHorizontalFlip{},
///                                     normalize}};
///     const InferenceTransform inference{ImageContract{.channels = 3, .height = 32, .width = 32},
///     {normalize}};
#pragma once

#include <cauce/data/fixed_transforms.hpp>
#include <cauce/data/input_contract.hpp>
#include <cauce/data/random_transforms.hpp>

namespace at {
class Tensor;
}

namespace cauce {

class ArchiveReader;
class ArchiveWriter;

/// Random transforms whose effect on the labels is declared.
class Augmentation {
 public:
  /// Throws OptionError if a step may make a change that the rules forbid or do not declare.
  Augmentation(LabelRules rules, std::vector<Transform> steps, InputContract contract = {});

  /// Checks the sample and transforms it. The same `random` gives the same result.
  void apply(AnnotatedSample& sample, Random random) const;

  /// The rules that it was made with.
  const LabelRules& rules() const { return rules_; }
  /// What its steps say about themselves.
  const TransformInfo& info() const { return steps_.info(); }

 private:
  LabelRules rules_;
  Transform steps_;
  InputContract contract_;
};

/// A contract and the transforms that draw nothing. No random transform converts to one of its steps.
class InferenceTransform {
 public:
  using Step = std::variant<Resize, ResizeShorter, CenterCrop, Pad, Normalize>;

  /// Only turns the values into float32.
  InferenceTransform() = default;
  /// Throws OptionError for a step's bad options.
  InferenceTransform(std::initializer_list<Step> steps) : InferenceTransform(std::monostate{}, steps) {}
  InferenceTransform(InputContract contract, std::vector<Step> steps);

  /// Checks the sample and transforms it. Its labels stay.
  void apply(AnnotatedSample& sample) const;
  /// The network's input for one image or series, with no batch dimension.
  at::Tensor operator()(Raster raster) const;
  /// The same for a tensor: a series under a SeriesContract, and otherwise an image.
  at::Tensor operator()(const at::Tensor& input) const;

  /// What it expects.
  const InputContract& contract() const { return contract_; }
  /// What its steps say about themselves.
  TransformInfo info() const;

  /// Writes it into a node of an archive, and reads it back.
  void save(ArchiveWriter archive) const;
  static InferenceTransform load(const ArchiveReader& archive);
  /// Writes it as a file of its own, and reads it back.
  void save(const std::filesystem::path& path) const;
  static InferenceTransform load(const std::filesystem::path& path);

 private:
  InputContract contract_;
  std::vector<Step> steps_;
};

}  // namespace cauce
