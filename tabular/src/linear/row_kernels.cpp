#include "row_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;

/// One vector's worth of rows. Only the last of a block may be short, and loads 0 past its end.
template <bool IsFull>
struct RowLanes {
  std::size_t first;
  std::size_t count;

  template <class D = Doubles>
  HWY_INLINE auto load(const hn::TFromD<D>* cells) const {
    return IsFull ? hn::LoadU(D{}, cells + first) : hn::LoadN(D{}, cells + first, count);
  }
  HWY_INLINE void store(Vector values, double* cells) const {
    IsFull ? hn::StoreU(values, Doubles{}, cells + first)
           : hn::StoreN(values, Doubles{}, cells + first, count);
  }
  HWY_INLINE Vector weight(const double* weights) const {
    return weights != nullptr ? load(weights)
                              : hn::IfThenElseZero(hn::FirstN(Doubles{}, count), hn::Set(Doubles{}, 1));
  }
};

template <class Work>
HWY_INLINE void for_lanes(std::size_t rows, const Work& work) {
  const std::size_t lanes = hn::Lanes(Doubles{});
  std::size_t first = 0;
  for (; first + lanes <= rows; first += lanes) work(RowLanes<true>{first, lanes});
  if (first < rows) work(RowLanes<false>{first, rows - first});
}

/// Replaces the scores by exp(score - largest), and returns the largest and the sum of those.
template <class Lanes>
HWY_INLINE std::pair<Vector, Vector> exponentiate(Scores scores, const Lanes& lanes) {
  Vector largest = lanes.load(scores[0]);
  for (const double* each : scores.subspan(1)) largest = hn::Max(largest, lanes.load(each));
  Vector sum = hn::Zero(Doubles{});
  for (double* each : scores) {
    const Vector power = hn::Exp(Doubles{}, hn::Sub(lanes.load(each), largest));
    lanes.store(power, each);
    sum = hn::Add(sum, power);
  }
  // Exp does not pass a NaN on, and a score that overflowed must not look like a probability.
  return {largest, hn::Add(sum, hn::Mul(largest, hn::Zero(Doubles{})))};
}

void standardize_lanes(std::span<const double> values, double center, double factor, double* out) {
  const Doubles d;
  for_lanes(values.size(), [&](auto lanes) HWY_ATTR {
    lanes.store(hn::Mul(hn::Sub(lanes.load(values.data()), hn::Set(d, center)), hn::Set(d, factor)), out);
  });
}

void softmax_lanes(Scores scores, std::size_t rows) {
  for_lanes(rows, [&](auto lanes) HWY_ATTR {
    const Vector sum = exponentiate(scores, lanes).second;
    for (double* each : scores) lanes.store(hn::Div(lanes.load(each), sum), each);
  });
}

double log_loss_lanes(Scores scores, std::size_t rows, const Code* labels, const double* weights) {
  const Doubles d;
  Vector loss = hn::Zero(d);
  for_lanes(rows, [&](auto lanes) HWY_ATTR {
    const Vector label = hn::PromoteTo(d, lanes.template load<hn::Rebind<Code, Doubles>>(labels));
    Vector true_score = hn::Zero(d);
    for (std::size_t k = 0; k < scores.size(); ++k) {
      true_score = hn::IfThenElse(hn::Eq(label, hn::Set(d, k)), lanes.load(scores[k]), true_score);
    }
    const auto [largest, sum] = exponentiate(scores, lanes);
    const Vector weight = lanes.weight(weights);
    loss = hn::MulAdd(weight, hn::Add(hn::Log(d, sum), hn::Sub(largest, true_score)), loss);
    const Vector share = hn::Div(weight, sum);
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const Vector truth = hn::IfThenElseZero(hn::Eq(label, hn::Set(d, k)), weight);
      lanes.store(hn::MulSub(lanes.load(scores[k]), share, truth), scores[k]);
    }
  });
  return hn::ReduceSum(d, loss);
}

double squared_loss_lanes(double* scores, std::size_t rows, const double* targets, const double* weights) {
  Vector loss = hn::Zero(Doubles{});
  for_lanes(rows, [&](auto lanes) HWY_ATTR {
    const Vector error = hn::Sub(lanes.load(scores), lanes.load(targets));
    const Vector slope = hn::Mul(error, lanes.weight(weights));
    loss = hn::MulAdd(error, slope, loss);
    lanes.store(slope, scores);
  });
  return hn::ReduceSum(Doubles{}, loss) / 2;
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(standardize_lanes);
HWY_EXPORT(softmax_lanes);
HWY_EXPORT(log_loss_lanes);
HWY_EXPORT(squared_loss_lanes);

void standardize(std::span<const double> values, double center, double factor, double* out) {
  HWY_DYNAMIC_DISPATCH(standardize_lanes)(values, center, factor, out);
}

void softmax(Scores scores, std::size_t rows) { HWY_DYNAMIC_DISPATCH(softmax_lanes)(scores, rows); }

double log_loss_slopes(Scores scores, std::size_t rows, const Code* labels, const double* weights) {
  return HWY_DYNAMIC_DISPATCH(log_loss_lanes)(scores, rows, labels, weights);
}

double squared_loss_slopes(double* scores, std::size_t rows, const double* targets, const double* weights) {
  return HWY_DYNAMIC_DISPATCH(squared_loss_lanes)(scores, rows, targets, weights);
}

}  // namespace cauce
#endif
