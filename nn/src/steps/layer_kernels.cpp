#include "steps/layer_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/layer_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// The mean of `term(offset)` over the offsets at which the rows start.
template <class Term>
HWY_INLINE Floats mean_down(const BatchNormPass& pass, const Term& term) {
  Floats sum = all(0);
  for (std::size_t row = 0; row < pass.rows; ++row) sum = hn::Add(sum, term(row * pass.columns));
  return hn::Div(sum, all(pass.rows));
}

void normalize_lanes(BatchNormPass pass, bool training, float* cells) {
  constexpr double momentum = 0.1;
  const double unbiasing = pass.rows / std::max(1.0, pass.rows - 1.0);
  for_each_vector(0, pass.columns, [&](auto at) CAUCE_INLINE_LANES {
    Floats mean = at.load(pass.running_means);
    Floats variance = at.load(pass.running_variances);
    if (training) {
      const Floats old_mean = hn::Mul(mean, all(1 - momentum));
      const Floats old_variance = hn::Mul(variance, all(1 - momentum));
      mean = mean_down(pass, [&](std::size_t row) CAUCE_INLINE_LANES { return at.load(cells + row); });
      variance = mean_down(pass, [&](std::size_t row) CAUCE_INLINE_LANES {
        const Floats gap = hn::Sub(at.load(cells + row), mean);
        return hn::Mul(gap, gap);
      });
      at.store(hn::MulAdd(mean, all(momentum), old_mean), pass.running_means);
      at.store(hn::MulAdd(variance, all(momentum * unbiasing), old_variance), pass.running_variances);
    }
    const Floats factor = hn::Div(all(1), hn::Sqrt(hn::Add(variance, all(batch_norm_eps))));
    at.store(factor, pass.factors);
    for (std::size_t row = 0; row < pass.rows * pass.columns; row += pass.columns) {
      const Floats normalized = hn::Mul(hn::Sub(at.load(cells + row), mean), factor);
      at.store(normalized, pass.normalized + row);
      at.store(hn::MulAdd(normalized, at.load(pass.gains), at.load(pass.shifts)), cells + row);
    }
  });
}

void unnormalize_lanes(BatchNormPass pass, float* gradients, float* of_gains, float* of_shifts) {
  for_each_vector(0, pass.columns, [&](auto at) CAUCE_INLINE_LANES {
    const Floats mean =
        mean_down(pass, [&](std::size_t row) CAUCE_INLINE_LANES { return at.load(gradients + row); });
    const Floats slope = mean_down(pass, [&](std::size_t row) CAUCE_INLINE_LANES {
      return hn::Mul(at.load(gradients + row), at.load(pass.normalized + row));
    });
    at.store(hn::Mul(mean, all(pass.rows)), of_shifts);
    at.store(hn::Mul(slope, all(pass.rows)), of_gains);
    const Floats factor = hn::Mul(at.load(pass.gains), at.load(pass.factors));
    for (std::size_t row = 0; row < pass.rows * pass.columns; row += pass.columns) {
      const Floats centered = hn::Sub(at.load(gradients + row), mean);
      at.store(hn::Mul(hn::NegMulAdd(at.load(pass.normalized + row), slope, centered), factor),
               gradients + row);
    }
  });
}

void multiply_lanes(const float* left, const float* right, std::span<float> out) {
  for_each_vector(0, out.size(), [&](auto at) CAUCE_INLINE_LANES {
    at.store(hn::Mul(at.load(left), at.load(right)), out.data());
  });
}

void slope_lanes(Activation activation, const float* outputs, std::span<float> gradients) {
  if (activation == Activation::identity) return;
  for_each_vector(0, gradients.size(), [&](auto at) CAUCE_INLINE_LANES {
    const Floats y = at.load(outputs);
    const Floats slope = activation == Activation::relu
                             ? hn::IfThenElseZero(hn::Gt(y, all(0)), all(1))
                             : hn::NegMulAdd(y, y, activation == Activation::tanh ? all(1) : y);
    at.store(hn::Mul(at.load(gradients.data()), slope), gradients.data());
  });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(normalize_lanes);
HWY_EXPORT(unnormalize_lanes);
HWY_EXPORT(multiply_lanes);
HWY_EXPORT(slope_lanes);

void batch_norm_forward(const BatchNormPass& pass, bool training, float* cells) {
  HWY_DYNAMIC_DISPATCH(normalize_lanes)(pass, training, cells);
}

void batch_norm_backward(const BatchNormPass& pass, float* gradients, float* of_gains, float* of_shifts) {
  HWY_DYNAMIC_DISPATCH(unnormalize_lanes)(pass, gradients, of_gains, of_shifts);
}

void multiply_cells(const float* left, const float* right, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(multiply_lanes)(left, right, out);
}

void apply_slope(Activation activation, const float* outputs, std::span<float> gradients) {
  HWY_DYNAMIC_DISPATCH(slope_lanes)(activation, outputs, gradients);
}

}  // namespace cauce
#endif
