/// Operations on padded sequences. What sits in the padding, even NaN, changes no output and no gradient.
///
///     const at::Tensor pooled = masked_mean(states, batch.x.mask);
///     const BatchLoss loss = masked_mse_loss(output, batch.y, batch.x.mask, Average::by_token);
///
/// A mask is boolean, batch x steps, and true at the real steps. Values are batch x steps x anything.
#pragma once

#include <cauce/nn/losses.hpp>

namespace cauce {

/// The values with zeros in the padding. Use it before a layer of your own, whose gradient NaN would reach.
at::Tensor zero_padding(const at::Tensor& values, const at::Tensor& mask);

/// The sum, mean, maximum and last of each sequence's real steps. An empty sequence gives zeros.
at::Tensor masked_sum(const at::Tensor& values, const at::Tensor& mask);
at::Tensor masked_mean(const at::Tensor& values, const at::Tensor& mask);
at::Tensor masked_max(const at::Tensor& values, const at::Tensor& mask);
at::Tensor masked_last(const at::Tensor& values, const at::Tensor& mask);

/// The softmax over each sequence's real steps, with zeros in the padding.
at::Tensor masked_softmax(const at::Tensor& scores, const at::Tensor& mask);

/// The `key_padding_mask` of torch::nn::MultiheadAttention, which is true in the padding. An empty sequence
/// keeps its first step, because attending to nothing gives NaN.
at::Tensor key_padding_mask(const at::Tensor& mask);

/// The mask of `scaled_dot_product_attention`, batch x 1 x steps x steps: true where a step may attend to
/// another. If `causal`, no step sees a later one. A padded step sees itself alone.
at::Tensor attention_mask(const at::Tensor& mask, bool causal = false);

/// Scaled dot-product self-attention on batch x heads x steps x size, with zeros in the padding.
at::Tensor masked_attention(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                            const at::Tensor& mask, bool causal = false);

/// What counts alike in a masked loss.
enum class Average {
  by_token,     ///< Each real step.
  by_sequence,  ///< Each sequence that has one, whatever its length.
};

/// Gives a loss for each row of real steps; further dimensions are averaged.
using TokenLoss = std::function<at::Tensor(const at::Tensor& output, const at::Tensor& target)>;

/// The mean of `loss` over the real steps, or 0 if there are none. A mask of one dimension is one sequence.
BatchLoss masked_loss(const TokenLoss& loss, const at::Tensor& output, const at::Tensor& target,
                      const at::Tensor& mask, Average average);

/// `masked_loss` with SquaredError and with CrossEntropy.
BatchLoss masked_mse_loss(const at::Tensor& output, const at::Tensor& target, const at::Tensor& mask,
                          Average average);
BatchLoss masked_cross_entropy(const at::Tensor& scores, const at::Tensor& target, const at::Tensor& mask,
                               Average average);

}  // namespace cauce
