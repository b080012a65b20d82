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
constexpr hn::RebindToSigned<Doubles> integer;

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

HWY_INLINE auto with_count(Numbers hessian, int count_bits) {
  return hn::Add(hn::ShiftLeftSame(hn::ConvertTo(integer, hessian), count_bits), hn::Set(integer, 1));
}

/// Calls `write(row, gradients, hessians)` with whole numbers of quanta, a vector at a time.
template <class Write>
HWY_INLINE void quantise(const LossRows rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                         Write write) {
  const Numbers one = hn::Set(d, 1);
  const Numbers parameter = hn::Set(d, rows.parameter);
  const Numbers per_gradient = hn::Set(d, 1 / quanta.gradient);
  const Numbers per_hessian = hn::Set(d, 1 / quanta.hessian);
  for (std::size_t i = begin; i < end; i += lanes) {
    const std::size_t left = end - i;
    Numbers predicted = load(rows.predicted + i, left);
    if (rows.takes_sigmoid) predicted = hn::Div(one, hn::Add(one, bounded_exp(hn::Neg(predicted))));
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
    write(i, hn::Round(hn::Mul(hn::Mul(gradient, weight), per_gradient)),
          hn::Round(hn::Mul(hn::Mul(hessian, weight), per_hessian)));
  }
}

}  // namespace

void link_scores(const double* scores, std::size_t classes, std::size_t count, std::size_t stride,
                 double* out) {
  if (classes == 2) return sigmoid(scores, count, out, out + stride);
  softmax(scores, classes, count, stride, out);
}

void quantise_whole(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                    Sums* out) {
  quantise(rows, quanta, begin, end,
           [out, bits = quanta.count_bits](std::size_t i, Numbers gradient, Numbers hessian) HWY_ATTR {
             hn::StoreInterleaved2(hn::ConvertTo(integer, gradient), with_count(hessian, bits), integer,
                                   reinterpret_cast<std::int64_t*>(out + i));
           });
}

double quantise_packed(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                       std::int64_t* out) {
  Numbers gradients = hn::Zero(d);
  Numbers hessians = hn::Zero(d);
  quantise(rows, quanta, begin, end, [&, out](std::size_t i, Numbers gradient, Numbers hessian) HWY_ATTR {
    gradients = hn::Add(gradients, hn::Abs(gradient));
    hessians = hn::Add(hessians, hessian);
    const auto high = hn::ShiftLeft<Packing::gradient_shift>(hn::ConvertTo(integer, gradient));
    hn::StoreU(hn::Add(high, with_count(hessian, Packing::count_bits)), integer, out + i);
  });
  return std::min(hn::ReduceSum(d, gradients), hn::ReduceSum(d, hessians));
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(link_scores);
HWY_EXPORT(quantise_whole);
HWY_EXPORT(quantise_packed);

void to_probabilities(const double* scores, std::size_t classes, std::size_t count, std::size_t stride,
                      double* probabilities) {
  HWY_DYNAMIC_DISPATCH(link_scores)(scores, classes, count, stride, probabilities);
}

void write_gradients(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                     Sums* out) {
  HWY_DYNAMIC_DISPATCH(quantise_whole)(rows, quanta, begin, end, out);
}

double write_gradients(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                       std::int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(quantise_packed)(rows, quanta, begin, end, out);
}

}  // namespace cauce::trees
#endif
