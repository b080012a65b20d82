#include "power_curve.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocessing/power_curve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

#include "lane_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

void logarithm_lanes(std::span<const double> in, double* out, bool is_box_cox) {
  map_lanes(in, out, [=](auto cells) HWY_ATTR {
    const auto logs =
        is_box_cox ? hn::Log(Doubles{}, cells) : hn::CopySign(hn::Log1p(Doubles{}, hn::Abs(cells)), cells);
    return hn::IfThenElse(hn::IsNaN(cells), cells, logs);
  });
}

void curve_lanes(std::span<const double> logs, double* out, const PowerCurve& curve) {
  const bool is_negative = curve.pivot < 0;
  const double near_rate = curve.rate(is_negative);
  const double far_rate = curve.rate(!is_negative);
  const double far_factor = std::exp(std::min(-near_rate * curve.pivot, 300.0));
  map_lanes(logs, out, [&](auto cells) HWY_ATTR {
    const Doubles d;
    const auto bent = [&](auto distance, double rate) HWY_ATTR {
      // A value far beyond the training ones saturates, short of overflow.
      const auto exponent = hn::Clamp(hn::Mul(distance, hn::Set(d, rate)), hn::Set(d, -400), hn::Set(d, 400));
      return hn::Mul(hn::Expm1(d, exponent), hn::Set(d, 1 / rate));
    };
    const auto near = curve.is_box_cox ? cells
                      : is_negative    ? hn::Min(cells, hn::Zero(d))
                                       : hn::Max(cells, hn::Zero(d));
    const auto far = hn::Sub(cells, near);
    auto result = bent(hn::Sub(near, hn::Set(d, curve.pivot)), near_rate);
    if (!hn::AllTrue(d, hn::Eq(far, hn::Zero(d))))
      result = hn::MulAdd(bent(far, far_rate), hn::Set(d, far_factor), result);
    return hn::IfThenElse(hn::IsNaN(cells), cells, result);
  });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(logarithm_lanes);
HWY_EXPORT(curve_lanes);

CellMap logarithms(bool is_box_cox) {
  return [=](auto cells, double* out) { HWY_DYNAMIC_DISPATCH(logarithm_lanes)(cells, out, is_box_cox); };
}

CellMap PowerCurve::map() const {
  return [*this](auto logs, double* out) { HWY_DYNAMIC_DISPATCH(curve_lanes)(logs, out, *this); };
}

double PowerCurve::inverse(double result) const {
  const auto unbent = [](double value, double by) { return std::log1p(value * by) / by; };
  const bool is_negative = pivot < 0;
  const double near_rate = rate(is_negative);
  double log = pivot + unbent(result, near_rate);
  if (is_box_cox) return std::exp(log);
  if (const double past_zero = result - std::expm1(-near_rate * pivot) / near_rate;
      (past_zero < 0) != is_negative) {
    log = unbent(past_zero * std::exp(near_rate * pivot), rate(!is_negative));
  }
  return std::copysign(std::expm1(std::abs(log)), log);
}

}  // namespace cauce
#endif
