#include <ATen/ops/arange.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <cauce/core/error.hpp>
#include <cauce/nn/masked.hpp>

#include "shapes.hpp"

namespace cauce {
namespace {

constexpr double lowest = -std::numeric_limits<double>::infinity();

void require_mask(const at::Tensor& mask) {
  if (mask.scalar_type() == at::kBool && mask.dim() == 2) return;
  throw DataError{"the mask holds {} in the shape {}; expected Bool, batch x steps",
                  c10::toString(mask.scalar_type()), shape_of(mask)};
}

void require_covered(const at::Tensor& values, const at::Tensor& mask) {
  require_mask(mask);
  if (values.dim() >= 2 && values.sizes().slice(0, 2) == mask.sizes()) return;
  throw DataError{"values of shape {} do not start with the mask's shape, {}", shape_of(values),
                  shape_of(mask)};
}

/// The tensor with dimensions of 1 added at its end, so that it broadcasts over `values`.
at::Tensor spread_over(const at::Tensor& values, const at::Tensor& tensor) {
  std::vector<std::int64_t> shape = tensor.sizes().vec();
  shape.resize(values.dim(), 1);
  return tensor.reshape(shape);
}

at::Tensor with_padding(const at::Tensor& values, const at::Tensor& mask, const at::Scalar& fill) {
  require_covered(values, mask);
  return values.masked_fill(spread_over(values, mask.logical_not()), fill);
}

/// Padding that no maximum or softmax picks. An empty sequence is all zeros, which keeps them finite.
at::Tensor with_lowest_padding(const at::Tensor& values, const at::Tensor& mask) {
  const at::Tensor filled =
      with_padding(values.is_floating_point() ? values : values.to(at::kDouble), mask, lowest);
  return filled.masked_fill(spread_over(values, mask.any(1).logical_not()), 0);
}

at::Tensor step_numbers(const at::Tensor& mask) {
  return at::arange(mask.size(1), mask.options().dtype(at::kLong));
}

}  // namespace

at::Tensor zero_padding(const at::Tensor& values, const at::Tensor& mask) {
  return with_padding(values, mask, 0);
}

at::Tensor masked_sum(const at::Tensor& values, const at::Tensor& mask) {
  return zero_padding(values, mask).sum(1);
}

at::Tensor masked_mean(const at::Tensor& values, const at::Tensor& mask) {
  const at::Tensor sums = masked_sum(values, mask);
  return sums.div(spread_over(sums, mask.sum(1).clamp_min(1)));
}

at::Tensor masked_max(const at::Tensor& values, const at::Tensor& mask) {
  require_covered(values, mask);
  if (mask.size(1) == 0) return masked_sum(values, mask);
  return with_lowest_padding(values, mask).amax(1).to(values.scalar_type());
}

at::Tensor masked_last(const at::Tensor& values, const at::Tensor& mask) {
  require_mask(mask);
  return masked_sum(values, mask.logical_and(mask.cumsum(1).eq(mask.sum(1, /*keepdim=*/true))));
}

at::Tensor masked_softmax(const at::Tensor& scores, const at::Tensor& mask) {
  return zero_padding(with_lowest_padding(scores, mask).softmax(1), mask);
}

at::Tensor key_padding_mask(const at::Tensor& mask) {
  require_mask(mask);
  const at::Tensor stands_in =
      mask.any(1, /*keepdim=*/true).logical_not().logical_and(step_numbers(mask).eq(0));
  return mask.logical_or(stands_in).logical_not();
}

at::Tensor attention_mask(const at::Tensor& mask, bool causal) {
  require_mask(mask);
  const at::Tensor keys = step_numbers(mask);
  const at::Tensor queries = keys.unsqueeze(1);
  at::Tensor allowed = mask.unsqueeze(1).logical_and(mask.unsqueeze(2));
  if (causal) allowed = allowed.logical_and(keys.le(queries));
  return allowed.logical_or(keys.eq(queries)).unsqueeze(1);
}

at::Tensor masked_attention(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                            const at::Tensor& mask, bool causal) {
  const auto cleaned = [&](const at::Tensor& heads) {
    if (heads.dim() != 4)
      throw DataError{"attention found the shape {}; expected batch x heads x steps x size", shape_of(heads)};
    return zero_padding(heads.transpose(1, 2), mask).transpose(1, 2);
  };
  return at::scaled_dot_product_attention(cleaned(query), cleaned(key), cleaned(value),
                                          attention_mask(mask, causal));
}

BatchLoss masked_loss(const TokenLoss& loss, const at::Tensor& output, const at::Tensor& target,
                      const at::Tensor& mask, Average average) {
  if (mask.dim() == 1)
    return masked_loss(loss, output.unsqueeze(0), target.unsqueeze(0), mask.unsqueeze(0), average);
  require_covered(output, mask);
  require_covered(target, mask);
  // The loss never sees the padding, so no gradient can come from it.
  const at::Tensor real = mask.flatten().nonzero().flatten();
  const at::Tensor outputs = output.flatten(0, 1).index_select(0, real);
  const at::Tensor targets = target.flatten(0, 1).index_select(0, real);
  if (real.numel() == 0) return {outputs.sum(), 0, outputs, targets};

  if (loss.target<CrossEntropy>() == nullptr && loss.target<SquaredError>() == nullptr)
    require_no_broadcast(outputs, targets);
  const at::Tensor losses = loss(outputs, targets);
  at::Tensor shares;
  if (average == Average::by_sequence) {
    const at::Tensor lengths = mask.sum(1, /*keepdim=*/true).expand_as(mask).flatten().index_select(0, real);
    shares = lengths.to(losses.scalar_type()).reciprocal();
  }
  const at::Tensor counted = average == Average::by_sequence ? mask.any(1) : mask;
  return {mean_over_rows(losses, real.numel(), shares).value, counted.sum().item<double>(), outputs, targets};
}

BatchLoss masked_mse_loss(const at::Tensor& output, const at::Tensor& target, const at::Tensor& mask,
                          Average average) {
  return masked_loss(SquaredError{}, output, target, mask, average);
}

BatchLoss masked_cross_entropy(const at::Tensor& scores, const at::Tensor& target, const at::Tensor& mask,
                               Average average) {
  return masked_loss(CrossEntropy{}, scores, target, mask, average);
}

}  // namespace cauce
