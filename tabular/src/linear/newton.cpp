// Newton's method. On many rows it first solves a sample of them, whose curvature then guides the few passes
// over them all.
#include <algorithm>
#include <cmath>

#include "quadratic_model.hpp"

namespace cauce {
namespace {

/// One block of rows in how many is enough to get close; 1 where a sample would not pay.
std::size_t sample_stride(const MeanLoss& loss) {
  if (loss.is_quadratic() || loss.stride > 1) return 1;
  std::vector<std::size_t> counts(loss.classes);
  for (const Code label : loss.labels) ++counts[label];
  const std::size_t stride =
      std::min({loss.design.rows / 8192, loss.design.rows / (100 * loss.design.width()),
                std::ranges::min(counts) / (10 * loss.design.width()), std::size_t{16}});
  return stride < 3 ? 1 : stride;
}

double promised_gain(const Objective& objective, const Iterate& from, const Parameters& to) {
  double gain = objective.l1_penalty(from.at) - objective.l1_penalty(to);
  for (std::size_t i = 0; i < to.size(); ++i) gain -= from.gradient[i] * (to[i] - from.at[i]);
  return gain;
}

QuadraticModel first_model(const Objective& objective, Parameters& at) {
  Objective sample = objective;
  sample.loss.stride *= sample_stride(objective.loss);
  if (sample.loss.stride == objective.loss.stride) return {objective, at};
  Stopping rough{0.03, 20};
  // Sorted rows can leave a class out of the sample, which then has no solution worth starting from.
  if (Parameters start = at; minimize_by_newton(sample, start, rough)) at = std::move(start);
  return {sample, at};
}

}  // namespace

double newton_cost(const Objective& objective) {
  const MeanLoss& loss = objective.loss;
  const double solving = std::pow(loss.size(), 3) / 3 + 100 * std::pow(loss.size(), 2);
  if (loss.is_quadratic()) return loss.hessian_cost() + solving + 2 * loss.gradient_cost();
  return 6 * (loss.hessian_cost() / sample_stride(loss) + solving) + 6 * loss.gradient_cost();
}

bool minimize_by_newton(const Objective& objective, Parameters& at, Stopping& stopping) {
  QuadraticModel model = first_model(objective, at);
  Iterate point = objective.evaluate(at);
  double last_gain = std::numeric_limits<double>::infinity();
  for (; stopping.steps_left > 0; --stopping.steps_left) {
    const Parameters target = model.least_point(point, objective.l1);
    const double gain = promised_gain(objective, point, target);
    if (objective.is_negligible(std::abs(gain), point, stopping.tolerance)) {
      at = target;
      return true;
    }

    double length = 1;
    std::optional<Iterate> next = backtrack(objective, point, gain, length, [&](double share) {
      Parameters moved(at.size());
      std::ranges::transform(at, target, moved.begin(),
                             [=](double a, double b) { return std::lerp(a, b, share); });
      return moved;
    });
    if (!next) return objective.is_negligible(std::abs(gain), point, 1e-5);

    // While the gains are small and shrink quickly, a cheap correction does as well as new curvature.
    if (!objective.loss.is_quadratic()) {
      const bool is_on_course = length == 1 && gain < 0.1 * last_gain && gain < 0.1 * point.value;
      if (is_on_course) model.update(point, *next);
      if (!is_on_course) model = {objective, next->at};
    }
    last_gain = gain;
    point = *std::move(next);
    at = point.at;
  }
  return false;
}

}  // namespace cauce
