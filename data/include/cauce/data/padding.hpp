/// Sequences of different lengths, and the padded batches that are made of them.
///
///     const Padded batch = pad({first, second, third}, {.multiple = 8});
///     const at::Tensor sums = (batch.values * batch.mask.unsqueeze(2)).sum(1);
#pragma once

#include <cauce/data/batch_request.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/tensors.hpp>

namespace cauce {

/// Where the padding goes.
enum class Side { right, left };

/// What happens to a sequence that is longer than `max_length`.
enum class Truncate {
  refuse,      ///< It is an error.
  keep_first,  ///< Its end is cut off.
  keep_last,   ///< Its start is cut off.
};

/// How to pad. A batch is as long as its longest sequence, unless these say otherwise.
struct PadOptions {
  Side side = Side::right;                     ///< Where the padding goes.
  std::size_t multiple = 1;                    ///< The padded length is rounded up to a multiple of this.
  std::optional<std::size_t> max_length = {};  ///< The most steps kept: a multiple of `multiple`.
  Truncate truncate = Truncate::refuse;        ///< What happens to a longer sequence.
  bool pad_to_max = false;                     ///< Whether every batch is `max_length` long.
  double value = 0;                            ///< What fills the padding.

  /// Throws OptionError if they contradict each other.
  void validate() const;
  /// How many of a sequence's steps are kept. Throws DataError if it is refused.
  std::size_t kept_length(std::size_t length) const;
};

/// A batch of sequences, padded to one length.
struct Padded {
  at::Tensor values;   ///< Sequences x steps, then the dimensions of a step.
  at::Tensor lengths;  ///< The real steps of each sequence, as int64.
  at::Tensor mask;  ///< Sequences x steps: true at real steps. It comes from the lengths, never the values.
};

/// Sequences of different lengths in one flat tensor. Copies share it.
class Ragged {
 public:
  /// Cuts the first dimension of `steps` into pieces of these lengths. A contiguous CPU tensor is shared.
  Ragged(at::Tensor steps, std::span<const std::size_t> lengths);
  /// Copies tensors that differ only in their first dimension.
  explicit Ragged(const std::vector<at::Tensor>& sequences);

  /// The number of sequences.
  std::size_t size() const { return offsets_.size() - 1; }
  /// The number of steps in one sequence.
  std::size_t length(std::size_t row) const { return offsets_[row + 1] - offsets_[row]; }
  /// The number of steps in each.
  std::vector<std::size_t> lengths() const;
  /// All the steps, sequence after sequence.
  const at::Tensor& steps() const { return steps_; }
  /// A copy of one sequence.
  at::Tensor operator[](std::size_t row) const;

  /// The requested sequences as one batch, each byte of which is written once.
  Padded pad(const BatchRequest& request, const PadOptions& options = {}) const;
  /// Adds the sequences to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const { fingerprint.add_tensor(steps_).add_items(offsets_); }

 private:
  at::Tensor steps_;
  Array<std::size_t> offsets_;
};

/// Tensors that differ only in their first dimension, as one padded batch on the CPU. No gradient flows back.
Padded pad(const std::vector<at::Tensor>& sequences, const PadOptions& options = {});

}  // namespace cauce
