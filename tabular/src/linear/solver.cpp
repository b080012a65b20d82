#include "solver.hpp"

#include <cauce/core/observer.hpp>

#include <algorithm>
#include <cmath>

namespace cauce {

double Objective::l1_penalty(const Parameters& at) const {
  double sum = 0;
  for (std::size_t i = 0; i < l1.size(); ++i) sum += l1[i] * std::abs(at[i]);
  return sum;
}

Iterate Objective::evaluate(Parameters at) const {
  throw_if_cancelled();
  Iterate point{std::move(at)};
  point.value = loss.evaluate(point.at, point.gradient);
  double l2_penalty = 0;
  for (std::size_t i = 0; i < l2.size(); ++i) {
    l2_penalty += l2[i] * point.at[i] * point.at[i] / 2;
    point.gradient[i] += l2[i] * point.at[i];
  }
  point.value += l2_penalty + l1_penalty(point.at);
  return point;
}

std::optional<Iterate> backtrack(const Objective& objective, const Iterate& from, double gain, double& length,
                                 const std::function<Parameters(double)>& move) {
  while (length * gain > 1e-16 * std::max(from.value, objective.floor)) {
    Iterate next = objective.evaluate(move(length));
    if (next.value < from.value - 1e-4 * length * gain) return next;
    // The least point of the parabola through what is known, kept to a sensible share of the last try.
    const double best = length * gain / (2 * (next.value - from.value + length * gain));
    length *= std::isfinite(best) ? std::clamp(best, 0.1, 0.5) : 0.1;
  }
  return std::nullopt;
}

bool minimize(const Objective& objective, Parameters& at, Stopping stopping) {
  constexpr std::size_t largest_matrix = 3000;
  constexpr double fewest_lbfgs_steps = 25;
  if (at.size() > largest_matrix) return minimize_by_lbfgs(objective, at, stopping);

  // L-BFGS gets as much time as Newton would take, so the total is never above twice the better one's.
  const double affordable = newton_cost(objective) / objective.loss.gradient_cost();
  if (affordable > fewest_lbfgs_steps) {
    const auto steps = static_cast<std::size_t>(std::min(affordable, stopping.steps_left / 2.0));
    Stopping trial{stopping.tolerance, steps};
    if (minimize_by_lbfgs(objective, at, trial)) return true;
    stopping.steps_left -= steps;
  }
  return minimize_by_newton(objective, at, stopping);
}

}  // namespace cauce
