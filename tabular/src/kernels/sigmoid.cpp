#include "kernels/sigmoid.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace cauce {
namespace {

/// A score between -1 and 1, its smoothed label, and its share of the weight.
struct Sample {
  double score;
  double target;
  double share;
};

/// The loss at a sigmoid, and the Newton step from there.
struct Trial {
  double loss = 0;
  Sigmoid step;
};

Trial try_sigmoid(std::span<const Sample> samples, const Sigmoid& sigmoid) {
  double loss = 0;
  std::array<double, 2> gradient{};
  std::array<double, 3> moments{1e-14, 0, 1e-14};  // Equal scores would make the Hessian singular.
  for (const auto& [score, target, share] : samples) {
    const double logit = sigmoid.slope * score + sigmoid.intercept;
    const double odds = std::exp(-std::abs(logit));
    const double probability = (logit >= 0 ? 1 : odds) / (1 + odds);
    const double curvature = share * odds / ((1 + odds) * (1 + odds));
    loss += share * (std::max(logit, 0.0) - target * logit + std::log1p(odds));
    gradient[0] += share * (probability - target);
    gradient[1] += share * (probability - target) * score;
    moments[0] += curvature;
    moments[1] += curvature * score;
    moments[2] += curvature * score * score;
  }
  const double determinant = moments[0] * moments[2] - moments[1] * moments[1];
  return {loss,
          {(moments[1] * gradient[0] - moments[0] * gradient[1]) / determinant,
           (moments[1] * gradient[1] - moments[2] * gradient[0]) / determinant}};
}

Sigmoid minimise(std::span<const Sample> samples, Sigmoid best) {
  Trial current = try_sigmoid(samples, best);
  double length = 1;
  for (int trials = 0; trials < 200; ++trials) {
    const Sigmoid next{best.slope + length * current.step.slope,
                       best.intercept + length * current.step.intercept};
    if (std::abs(next.slope - best.slope) + std::abs(next.intercept - best.intercept) < 1e-6) return next;
    const Trial trial = try_sigmoid(samples, next);
    if (trial.loss <= current.loss) {
      best = next;
      current = trial;
      length = 1;
    } else {
      length /= 2;
    }
  }
  return best;
}

}  // namespace

Sigmoid fit_sigmoid(std::span<const ScoredRow> rows) {
  double positives = 0;
  double negatives = 0;
  for (const ScoredRow& row : rows) (row.is_positive ? positives : negatives) += row.weight;
  const double total = positives + negatives;
  double mean = 0;
  for (const ScoredRow& row : rows) mean += row.weight / total * row.score;
  double reach = 0;
  for (const ScoredRow& row : rows) reach = std::max(reach, std::abs(row.score - mean));
  // Scores that differ only by rounding say nothing.
  const double scale = reach > 1e-12 * std::abs(mean) && std::isfinite(1 / reach) ? 1 / reach : 0;

  std::vector<Sample> samples;
  samples.reserve(rows.size());
  for (const auto& [score, is_positive, weight] : rows) {
    const double target = is_positive ? (positives + 1) / (positives + 2) : 1 / (negatives + 2);
    samples.push_back({(score - mean) * scale, target, weight / total});
  }
  const Sigmoid fitted = minimise(samples, {0, std::log((positives + 1) / (negatives + 1))});
  return {fitted.slope * scale, fitted.intercept - fitted.slope * scale * mean};
}

double interpolated(std::span<const double> knots, std::span<const double> values, double score) {
  const std::size_t next = std::ranges::upper_bound(knots, score) - knots.begin();
  if (next == 0 || next == knots.size()) return values[next == 0 ? 0 : next - 1];
  return std::lerp(values[next - 1], values[next],
                   (score - knots[next - 1]) / (knots[next] - knots[next - 1]));
}

}  // namespace cauce
