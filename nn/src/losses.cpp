#include <ATen/ExpandUtils.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/mse_loss.h>
#include <cauce/core/error.hpp>
#include <cauce/nn/losses.hpp>

#include "shapes.hpp"

namespace cauce {
namespace {

bool has_one_number_a_row(const at::Tensor& tensor) {
  return tensor.dim() == 1 || (tensor.dim() == 2 && tensor.size(1) == 1);
}

/// Whether `target` has a class code for each row, or each position, of scores that run along dimension 1.
bool codes_classes_of(const at::Tensor& output, const at::Tensor& target) {
  return !target.is_floating_point() && output.dim() == target.dim() + 1 && target.dim() >= 1 &&
         output.size(1) > 1 && output.size(0) == target.size(0) &&
         output.sizes().slice(2) == target.sizes().slice(1);
}

/// The target in the output's shape and type.
at::Tensor lined_up(const at::Tensor& output, const at::Tensor& target, std::string_view loss) {
  const bool are_columns =
      has_one_number_a_row(output) && has_one_number_a_row(target) && output.size(0) == target.size(0);
  if (output.sizes() != target.sizes() && !are_columns) {
    throw DataError{"{} cannot compare an output of shape {} with a target of shape {}", loss,
                    shape_of(output), shape_of(target)};
  }
  return (output.dim() == target.dim() ? target : target.view(output.sizes())).to(output.scalar_type());
}

void require_targets_within(const at::Tensor& target, double highest) {
  const auto outside = [&](auto value) { return value < 0 || value > highest; };
  const at::Tensor cells = target.cpu().contiguous();
  std::optional<double> found;
  const auto look = [&](const auto* first) {
    const auto* bad = std::find_if(first, first + cells.numel(), outside);
    if (bad != first + cells.numel()) found = *bad;
  };
  if (cells.scalar_type() == at::kLong) look(cells.const_data_ptr<std::int64_t>());
  if (cells.scalar_type() == at::kFloat) look(cells.const_data_ptr<float>());
  if (!found) return;
  throw DataError{"CrossEntropy found the target {}; for this many scores it must be from 0 to {}", *found,
                  highest};
}

at::Tensor likeliest_classes(const at::Tensor& scores, double threshold) {
  return has_one_number_a_row(scores) ? scores.flatten().gt(threshold).to(at::kLong) : scores.argmax(1);
}

}  // namespace

at::Tensor CrossEntropy::operator()(const at::Tensor& output, const at::Tensor& target) const {
  if (!(label_smoothing >= 0 && label_smoothing <= 1))
    throw OptionError{"label_smoothing must be from 0 to 1; found {}", label_smoothing};
  if (has_one_number_a_row(output)) {
    at::Tensor shares = lined_up(output, target, "CrossEntropy");
    require_targets_within(shares, 1);
    if (label_smoothing > 0) shares = shares.mul(1 - label_smoothing).add(label_smoothing / 2);
    return at::binary_cross_entropy_with_logits(output, shares, {}, {}, at::Reduction::None);
  }
  const bool are_codes = codes_classes_of(output, target);
  const at::Tensor truth = are_codes ? target.to(at::kLong) : lined_up(output, target, "CrossEntropy");
  require_targets_within(truth, are_codes ? output.size(1) - 1 : 1);
  constexpr std::int64_t no_ignored_class = -100;
  return at::cross_entropy_loss(output, truth, {}, at::Reduction::None, no_ignored_class, label_smoothing);
}

at::Tensor SquaredError::operator()(const at::Tensor& output, const at::Tensor& target) const {
  return at::mse_loss(output, lined_up(output, target, "SquaredError"), at::Reduction::None);
}

BatchLoss mean_over_rows(const at::Tensor& losses, std::int64_t rows, const at::Tensor& weights) {
  if (losses.dim() > 0 && losses.size(0) != rows) {
    throw DataError{"the loss has the shape {}; expected a scalar, or a loss for each of {} rows",
                    shape_of(losses), rows};
  }
  if (!weights.defined()) return {losses.dim() == 0 ? losses : losses.mean(), static_cast<double>(rows)};
  if (losses.dim() == 0) {
    throw OptionError{
        "the rows have weights, but the loss gives only their plain mean; use CrossEntropy, SquaredError or "
        "a "
        "loss with the reduction torch::kNone"};
  }
  const auto total = weights.sum().item<double>();
  const at::Tensor weighted = losses.reshape({rows, -1}).mean(1).mul(weights).sum();
  return {total > 0 ? weighted.div(total) : weighted, total};
}

void require_no_broadcast(const at::Tensor& output, const at::Tensor& target) {
  if (output.sizes() == target.sizes() || codes_classes_of(output, target)) return;
  if (!at::are_expandable(output.sizes(), target.sizes())) return;
  throw DataError{
      "the output has the shape {} and the target {}, so the loss would broadcast one over the other; give "
      "them one shape",
      shape_of(output), shape_of(target)};
}

Metric accuracy_metric() {
  return {"accuracy", [](const at::Tensor& output, const at::Tensor& target) {
            const bool are_codes = codes_classes_of(output, target);
            const at::Tensor truth = are_codes ? target : likeliest_classes(target, 0.5);
            return likeliest_classes(output, 0).eq(truth).to(at::kDouble).mean().item<double>();
          }};
}

}  // namespace cauce
