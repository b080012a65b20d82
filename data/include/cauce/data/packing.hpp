/// Padded sequences in the packed form that `torch::nn` RNN, GRU and LSTM take.
///
///     const Packed packed = pack(batch);
///     auto [steps, hidden] = gru->forward_with_packed_input(packed);
///     const Padded outputs = packed.unpack(steps);
///     const at::Tensor last = packed.with_empty_rows(hidden)[-1];
#pragma once

#include <cauce/data/padding.hpp>

namespace cauce {

/// `torch::nn::utils::rnn::PackedSequence`, whose header is too slow to include here.
template <class P>
concept TorchPacked = requires(const P& packed) { packed.unsorted_indices(); };

/// The real steps of a batch, by time and then by falling length. Gradients flow through packing and
/// unpacking.
class Packed {
 public:
  /// The sequences may be in any order, padded on either side, or empty. Throws DataError if all are empty.
  explicit Packed(const Padded& padded);

  /// The steps.
  const at::Tensor& data() const { return data_; }
  /// For each time, how many sequences have a step then.
  const at::Tensor& batch_sizes() const { return batch_sizes_; }

  /// As LibTorch's PackedSequence. A network's hidden state then has a row for each sequence that is not
  /// empty, in their original order.
  template <TorchPacked P>
  operator P() const {
    return P{data_, batch_sizes_, sorted_, unsorted_};
  }

  /// Outputs for the packed steps, back in the original order and layout, with 0 in the padding.
  Padded unpack(const at::Tensor& steps) const;
  template <TorchPacked P>
  Padded unpack(const P& outputs) const {
    return unpack(outputs.data());
  }

  /// A hidden state with zeros put in for the empty sequences, along the dimension that counts sequences.
  at::Tensor with_empty_rows(const at::Tensor& hidden, std::int64_t dim = 1) const;

 private:
  at::Tensor data_;
  at::Tensor batch_sizes_;
  at::Tensor sorted_;
  at::Tensor unsorted_;
  at::Tensor places_;  // For each packed step, its place among the padded ones.
  at::Tensor filled_;  // The sequences that are not empty.
  at::Tensor lengths_;
  at::Tensor mask_;
};

/// The packed form of a batch.
inline Packed pack(const Padded& padded) { return Packed{padded}; }

}  // namespace cauce
