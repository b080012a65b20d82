#include "trees/loss_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/loss_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace {

constexpr Doubles d;

// The last rows go through the same vector code as the others, so a row alone gives the same bits.
HWY_INLINE Numbers load(const double* from, std::size_t left) {
  return left >= lanes ? hn::LoadU(d, from) : hn::LoadN(d, from, left);
}

HWY_INLINE void store(Numbers values, double* to, std::size_t left) {
  return left >= lanes ? hn::StoreU(values, d, to) : hn::StoreN(values, d, to, left);
}

HWY_INLINE Numbers bounded_exp(Numbers x) {
  return hn::Exp(d, hn::Clamp(x, hn::Set(d, -700), hn::Set(d, 700)));
}

void sigmoid(const double* scores, std::size_t count, double* first, double* second) {
  const Numbers one = hn::Set(d, 1);
  for (std::size_t i = 0; i < count; i += lanes) {
    const Numbers odds = bounded_exp(load(scores + i, count - i));
    const Numbers share = hn::Div(one, hn::Add(one, odds));
    store(share, first + i, count - i);
    store(hn::Min(hn::Mul(odds, share), one), second + i, count - i);
  }
}

void softmax(const double* scores, std::size_t classes, std::size_t count, std::size_t stride, double* out) {
  for (std::size_t i = 0; i < count; i += lanes) {
    const std::size_t left = count - i;
    const std::size_t end = i + classes * stride;
    Numbers highest = load(scores + i, left);
    for (std::size_t at = i + stride; at < end; at += stride)
      highest = hn::Max(highest, load(scores + at, left));
    Numbers sum = hn::Zero(d);
    for (std::size_t at = i; at < end; at += stride) {
      const Numbers share = bounded_exp(hn::Sub(load(scores + at, left), highest));
      store(share, out + at, left);
      sum = hn::Add(sum, share);
    }
    for (std::size_t at = i; at < end; at += stride)
      store(hn::Div(load(out + at, left), sum), out + at, left);
  }
}

}  // namespace

void link_scores(const double* scores, std::size_t classes, std::size_t count, std::size_t stride,
                 double* out) {
  if (classes == 2) return sigmoid(scores, count, out, out + stride);
  softmax(scores, classes, count, stride, out);
}

void quantise(const LossRows rows, const Quanta quanta, std::size_t begin, std::size_t end, Sums* out) {
  const hn::RebindToSigned<Doubles> integer;
  const Numbers one = hn::Set(d, 1);
  const Numbers parameter = hn::Set(d, rows.parameter);
  const Numbers per_gradient = hn::Set(d, 1 / quanta.gradient);
  const Numbers per_hessian = hn::Set(d, 1 / quanta.hessian);
  for (std::size_t i = begin; i < end; i += lanes) {
    const std::size_t left = end - i;
    const Numbers predicted = load(rows.predicted + i, left);
    const Numbers truth = load(rows.truth + i, left);
    Numbers gradient = hn::Sub(predicted, truth);
    Numbers hessian = one;
    if (rows.loss == Loss::log_loss) {
      gradient = hn::Sub(predicted, hn::IfThenElseZero(hn::Eq(truth, parameter), one));
      hessian = hn::Mul(predicted, hn::Sub(one, predicted));
    } else if (rows.loss == Loss::quantile) {
      gradient = hn::Sub(hn::IfThenElseZero(hn::Lt(truth, predicted), one), parameter);
    }
    const Numbers weight = rows.weights != nullptr ? load(rows.weights + i, left) : one;
    const auto gradients =
        hn::ConvertTo(integer, hn::Round(hn::Mul(hn::Mul(gradient, weight), per_gradient)));
    const auto hessians = hn::ConvertTo(integer, hn::Round(hn::Mul(hn::Mul(hessian, weight), per_hessian)));
    const auto with_count = hn::Add(hn::ShiftLeftSame(hessians, quanta.count_bits), hn::Set(integer, 1));
    hn::StoreInterleaved2(gradients, with_count, integer, reinterpret_cast<std::int64_t*>(out + i));
  }
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(link_scores);
HWY_EXPORT(quantise);

void to_probabilities(const double* scores, std::size_t classes, std::size_t count, std::size_t stride,
                      double* probabilities) {
  HWY_DYNAMIC_DISPATCH(link_scores)(scores, classes, count, stride, probabilities);
}

void write_gradients(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                     Sums* out) {
  HWY_DYNAMIC_DISPATCH(quantise)(rows, quanta, begin, end, out);
}

}  // namespace cauce::trees
#endif
