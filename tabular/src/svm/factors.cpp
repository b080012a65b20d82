#include "svm/factors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/factors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

constexpr double infinity = std::numeric_limits<double>::infinity();
// Stands in for the curvature between two equal points, and for the negative one of an indefinite kernel.
constexpr double least_curvature = 1e-12;

/// The first position of the largest of `score(i)`, which gives a vector of scores from position i on.
template <class Score>
HWY_INLINE std::size_t position_of_largest(std::size_t size, const Score& score) {
  const Tag<double> d;
  Vector<double> best = hn::Set(d, -infinity);
  Vector<double> places = hn::Iota(d, 0);
  Vector<double> best_places = hn::Zero(d);
  for (std::size_t i = 0; i < size; i += lanes<double>) {
    const Vector<double> scores = score(i);
    best_places = hn::IfThenElse(hn::Gt(scores, best), places, best_places);
    best = hn::Max(scores, best);
    places = hn::Add(places, hn::Set(d, lanes<double>));
  }
  const auto loses = hn::Lt(best, hn::MaxOfLanes(d, best));
  return static_cast<std::size_t>(hn::ReduceMin(d, hn::IfThenElse(loses, hn::Set(d, infinity), best_places)));
}

/// Raises one factor and lowers another by the same amount, which it returns. Neither passes a bound or 0.
HWY_INLINE double move_pair(Factors& factors, std::size_t up, std::size_t down, double curvature) {
  const double ceiling = factors.values[up] < 0 ? 0 : factors.highest[up];
  const double floor = factors.values[down] > 0 ? 0 : factors.lowest[down];
  const double headroom = ceiling - factors.values[up];
  const double legroom = factors.values[down] - floor;
  const double step = std::min({(factors.rise(up) - factors.fall(down)) / curvature, headroom, legroom});
  factors.set(up, step == headroom ? ceiling : factors.values[up] + step);
  factors.set(down, step == legroom ? floor : factors.values[down] - step);
  return step;
}

std::size_t improve(Factors& factors, const double* kernel, double tolerance, std::size_t max_steps) {
  const Tag<double> d;
  const std::size_t size = factors.residuals.size();
  std::vector<double> own_values(size);
  for (std::size_t i = 0; i < factors.size(); ++i) own_values[i] = kernel[i * size + i];
  double* const residuals = factors.residuals.data();
  const double* const rise_shifts = factors.rise_shifts.data();
  const double* const fall_shifts = factors.fall_shifts.data();
  const auto load = [&](const double* values, std::size_t i) CAUCE_LANES { return hn::LoadU(d, values + i); };

  std::size_t up = position_of_largest(
      size, [&](std::size_t i) CAUCE_LANES { return hn::Add(load(residuals, i), load(rise_shifts, i)); });
  for (std::size_t steps = 0; steps < max_steps; ++steps) {
    const double* up_row = kernel + up * size;
    const Vector<double> rise = hn::Set(d, factors.rise(up));
    const Vector<double> up_value = hn::Set(d, own_values[up]);
    Vector<double> widest = hn::Zero(d);
    const std::size_t down = position_of_largest(size, [&](std::size_t i) CAUCE_LANES {
      const Vector<double> gap =
          hn::Max(hn::Sub(rise, hn::Add(load(residuals, i), load(fall_shifts, i))), hn::Zero(d));
      const Vector<double> curvature =
          hn::MulAdd(load(up_row, i), hn::Set(d, -2), hn::Add(up_value, load(own_values.data(), i)));
      widest = hn::Max(widest, gap);
      return hn::Div(hn::Mul(gap, gap), hn::Max(curvature, hn::Set(d, least_curvature)));
    });
    if (!(hn::ReduceMax(d, widest) >= tolerance && factors.rise(up) > factors.fall(down))) return steps;

    const double* down_row = kernel + down * size;
    const double curvature = std::max(own_values[up] + own_values[down] - 2 * up_row[down], least_curvature);
    const Vector<double> step = hn::Set(d, move_pair(factors, up, down, curvature));
    up = position_of_largest(size, [&](std::size_t i) CAUCE_LANES {
      const Vector<double> residual =
          hn::MulAdd(step, hn::Sub(load(down_row, i), load(up_row, i)), load(residuals, i));
      hn::StoreU(residual, d, residuals + i);
      return hn::Add(residual, load(rise_shifts, i));
    });
  }
  return max_steps;
}

Extremes find_extremes(const Factors& factors) {
  const Tag<double> d;
  Vector<double> rise = hn::Set(d, -infinity);
  Vector<double> fall = hn::Set(d, infinity);
  for (std::size_t i = 0; i < factors.residuals.size(); i += lanes<double>) {
    const Vector<double> residual = hn::LoadU(d, &factors.residuals[i]);
    rise = hn::Max(rise, hn::Add(residual, hn::LoadU(d, &factors.rise_shifts[i])));
    fall = hn::Min(fall, hn::Add(residual, hn::LoadU(d, &factors.fall_shifts[i])));
  }
  return {hn::ReduceMax(d, rise), hn::ReduceMin(d, fall)};
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

Factors::Factors(const DualProblem& problem)
    : epsilon{problem.epsilon},
      rows{problem.rows},
      values(rows.size()),
      lowest{problem.lowest},
      highest{problem.highest},
      residuals{problem.targets} {
  start();
}

Factors::Factors(const Factors& whole, std::span<const Index> positions)
    : epsilon{whole.epsilon},
      rows{picked(whole.rows, positions)},
      values{picked(whole.values, positions)},
      lowest{picked(whole.lowest, positions)},
      highest{picked(whole.highest, positions)},
      residuals{picked(whole.residuals, positions)} {
  start();
}

void Factors::start() {
  residuals.resize(padded(size()));
  rise_shifts.assign(padded(size()), -std::numeric_limits<double>::infinity());
  fall_shifts.assign(padded(size()), std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < size(); ++i) set(i, values[i]);
}

HWY_EXPORT(improve);
HWY_EXPORT(find_extremes);

Extremes extremes_of(const Factors& factors) { return HWY_DYNAMIC_DISPATCH(find_extremes)(factors); }

std::size_t improve_in_pairs(Factors& factors, const double* kernel, double tolerance,
                             std::size_t max_steps) {
  return HWY_DYNAMIC_DISPATCH(improve)(factors, kernel, tolerance, max_steps);
}

}  // namespace cauce
#endif
