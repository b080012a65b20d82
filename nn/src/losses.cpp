#include <ATen/ExpandUtils.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/mse_loss.h>
#include <cauce/core/error.hpp>
#include <cauce/nn/losses.hpp>

#include "row_losses.hpp"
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
  return (output.dim() == target.dim() ? target : target.reshape(output.sizes())).to(output.scalar_type());
}

[[noreturn]] void refuse_target(double found, double highest) {
  throw DataError{"CrossEntropy found the target {}; for this many scores it must be from 0 to {}", found,
                  highest};
}

void require_targets_within(const at::Tensor& target, double highest) {
  if (target.numel() == 0) return;
  if (const auto least = target.min().item<double>(); least < 0) refuse_target(least, highest);
  if (const auto most = target.max().item<double>(); most > highest) refuse_target(most, highest);
}

/// Reads a CPU tensor that has one number for each row, or ones if it is undefined.
class RowNumbers {
 public:
  explicit RowNumbers(const at::Tensor& tensor)
      : tensor_{!tensor.defined() || tensor.scalar_type() == at::kLong ? tensor : tensor.to(at::kFloat)} {
    if (!tensor_.defined()) return;
    stride_ = tensor_.stride(0);
    if (tensor_.scalar_type() == at::kLong) {
      integers_ = tensor_.const_data_ptr<std::int64_t>();
    } else {
      floats_ = tensor_.const_data_ptr<float>();
    }
  }

  double operator[](std::size_t row) const {
    if (integers_ != nullptr) return static_cast<double>(integers_[row * stride_]);
    return floats_ != nullptr ? floats_[row * stride_] : 1;
  }

 private:
  at::Tensor tensor_;
  std::int64_t stride_ = 0;
  const std::int64_t* integers_ = nullptr;
  const float* floats_ = nullptr;
};

/// Whether the output is plain float32 rows on the CPU, with one target and at most one weight for each.
bool suits_one_pass(const at::Tensor& output, const at::Tensor& target, const at::Tensor& weights) {
  if (!output.is_cpu() || output.scalar_type() != at::kFloat || !output.is_contiguous() ||
      output.numel() == 0)
    return false;
  const auto is_column = [&](const at::Tensor& tensor) {
    return tensor.is_cpu() && !tensor.requires_grad() && has_one_number_a_row(tensor) &&
           tensor.size(0) == output.size(0);
  };
  return (output.dim() == 1 || output.dim() == 2) && is_column(target) &&
         (!weights.defined() || is_column(weights));
}

/// `sum(outputs, truth, scale, gradient)` is one of those in row_losses.hpp.
template <class Sum>
BatchLoss in_one_pass(const at::Tensor& output, const at::Tensor& target, const at::Tensor& weights,
                      const Sum& sum) {
  const RowNumbers targets{target};
  const RowNumbers shares{weights};
  double total = 0;
  for (std::int64_t row = 0; row < output.size(0); ++row) total += shares[row];
  const double share = total > 0 ? 1 / total : 0;
  const at::Tensor gradient = at::empty(output.sizes(), at::kFloat);
  const at::Tensor value = at::empty({}, at::kDouble);
  const auto truth = [&](std::size_t row) { return RowTruth{targets[row], shares[row]}; };
  const std::span outputs{output.const_data_ptr<float>(), static_cast<std::size_t>(output.numel())};
  *value.mutable_data_ptr<double>() =
      share * sum(outputs, truth, share, gradient.mutable_data_ptr<float>()).loss;
  if (!output.requires_grad()) return {value, total};
  return {.value = value, .weight = total, .backward = [output, gradient](double scale) {
            output.backward(scale == 1 ? gradient : gradient.mul(scale));
          }};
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

BatchLoss detail::mean_loss(const CrossEntropy& loss, const at::Tensor& output, const at::Tensor& target,
                            const at::Tensor& weights) {
  const bool is_usual = has_one_number_a_row(output) || codes_classes_of(output, target);
  if (loss.label_smoothing != 0 || !is_usual || !suits_one_pass(output, target, weights))
    return mean_over_rows(loss(output, target), target.size(0), weights);
  const std::size_t width = output.numel() / output.size(0);
  const double highest = detail::classes_scored(width) - 1;
  return in_one_pass(output, target, weights,
                     [&](auto scores, const auto& truth, double scale, float* gradient) {
                       const auto checked = [&](std::size_t row) {
                         const RowTruth found = truth(row);
                         if (found.target < 0 || found.target > highest) refuse_target(found.target, highest);
                         return found;
                       };
                       return sum_cross_entropies(scores, width, checked, scale, gradient);
                     });
}

BatchLoss detail::mean_loss(const SquaredError& loss, const at::Tensor& output, const at::Tensor& target,
                            const at::Tensor& weights) {
  if (!has_one_number_a_row(output) || !suits_one_pass(output, target, weights))
    return mean_over_rows(loss(output, target), target.size(0), weights);
  return in_one_pass(output, target, weights,
                     [](const auto&... arguments) { return sum_squared_errors(arguments...); });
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
