/// Which samples an epoch visits, and in what order. The loader's seed drives each sampler, and where PyTorch
/// has the same one, the indices are those it gives with `generator=torch.Generator().manual_seed(seed)`.
///
///     const WeightedRandomSampler balanced{.weights = inverse_class_frequency(train.target())};
///     DataLoader loader{TableDataset{train}, {.batch_size = 64, .sampler = balanced, .seed = 11}};
#pragma once

#include <cauce/core/column.hpp>
#include <cauce/data/torch_generator.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <string>

namespace cauce {

/// What becomes of the samples left over when the batch size does not divide an epoch.
enum class LastBatch {
  keep,   ///< They make a smaller batch.
  drop,   ///< They are left out.
  merge,  ///< They join the batch before.
};

/// What a sampler is told about the epoch to plan.
struct EpochRequest {
  std::size_t dataset_size;
  std::size_t epoch;          ///< From 0.
  Seed seed;                  ///< The loader's.
  TorchGenerator& generator;  ///< Runs on from one epoch to the next.
  std::size_t batch_size;
  LastBatch last_batch;
};

/// One epoch's samples, in order.
struct EpochPlan {
  Rows rows;             ///< Positions in the dataset.
  Rows batch_ends = {};  ///< Where in `rows` each batch ends. If empty, the loader cuts the batches.
  /// For a sampler that PyTorch runs lazily: the draws made once that many samples are taken, where one more
  /// than all means that the epoch was finished. If empty, the generator stays as planning left it.
  std::function<std::size_t(std::size_t taken)> lazy_draws = {};
  std::uint64_t shard = 0;  ///< Keys the samples' random draws, so that ranks do not share them.
};

/// A sampler plans an epoch from the request alone, and describes itself so that a checkpoint can tell it
/// from another.
template <class S>
concept SamplerType = requires(const S& sampler, const EpochRequest& request) {
  { sampler.plan(request) } -> std::same_as<EpochPlan>;
  { sampler.describe() } -> std::convertible_to<std::string>;
};

/// Holds any sampler. Immutable, and cheap to copy.
class Sampler {
 public:
  template <class S>
    requires(!std::same_as<S, Sampler> && SamplerType<S>)
  Sampler(S sampler) {
    const auto shared = std::make_shared<const S>(std::move(sampler));
    plan_ = [shared](const EpochRequest& request) { return shared->plan(request); };
    describe_ = [shared] { return std::string{shared->describe()}; };
  }

  /// The epoch's samples. Throws DataError if one lies outside the dataset.
  EpochPlan plan(const EpochRequest& request) const;
  /// Its name and settings.
  std::string describe() const { return describe_(); }

 private:
  std::function<EpochPlan(const EpochRequest&)> plan_;
  std::function<std::string()> describe_;
};

/// Every sample once, in order.
struct SequentialSampler {
  static EpochPlan plan(const EpochRequest& request);
  static std::string describe() { return "SequentialSampler"; }
};

/// Samples in a random order.
struct RandomSampler {
  bool replacement = false;                     ///< Whether each draw is independent of the others.
  std::optional<std::size_t> num_samples = {};  ///< The draws in an epoch; by default the dataset's size.

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

/// The listed samples, in a random order.
struct SubsetRandomSampler {
  Rows indices;

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

/// Samples drawn in proportion to their weights. One of weight 0 is never drawn.
struct WeightedRandomSampler {
  std::vector<double> weights;                  ///< One for each sample: finite, at least 0, not all 0.
  std::optional<std::size_t> num_samples = {};  ///< The draws in an epoch; by default the dataset's size.
  bool replacement = true;                      ///< Whether a sample may be drawn again in an epoch.

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

/// For each row, 1 over the size of its class: the weights under which all classes are drawn equally often.
std::vector<double> inverse_class_frequency(const Column& labels);

/// Shuffled batches of sequences of similar length, which need little padding.
struct LengthBucketSampler {
  std::vector<std::size_t> lengths;  ///< One for each sample.
  std::size_t bucket_batches = 50;   ///< How many batches' worth of samples are sorted together.

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

/// Shuffled batches of similar length whose padded size stays within a budget. The loader's batch size is not
/// used. Every epoch has the same number of batches.
struct TokenBudgetSampler {
  std::vector<std::size_t> lengths;  ///< One for each sample.
  std::size_t max_tokens = 4096;     ///< The most that a batch's size times its longest length may be.
  std::size_t multiple = 1;          ///< Lengths are rounded up to this, as padding to a multiple does.

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

/// What happens when the ranks cannot all get the same number of samples.
enum class Uneven {
  keep,  ///< Some get one fewer, and each sample counts once: right for validation.
  pad,   ///< The first samples are repeated, as in PyTorch: for training in lockstep.
  drop,  ///< The last samples are left out.
};

/// One rank's share of an epoch. All ranks must use the same seed.
struct DistributedSampler {
  std::size_t num_replicas = 1;  ///< The number of ranks.
  std::size_t rank = 0;          ///< From 0.
  bool shuffle = true;           ///< A new order in each epoch. Not used with `sampler`.
  Uneven uneven = Uneven::keep;  ///< What happens to the remainder.
  std::optional<Sampler> sampler =
      {};  ///< Shares out this sampler's samples, or its batches if it cuts them.

  EpochPlan plan(const EpochRequest& request) const;
  std::string describe() const;
};

}  // namespace cauce
