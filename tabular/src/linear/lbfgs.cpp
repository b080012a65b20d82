// L-BFGS. Under an L1 penalty it is Andrew and Gao's orthant-wise variant, whose steps stop at 0.
#include <Eigen/Core>
#include <deque>

#include "solver.hpp"

namespace cauce {
namespace {

using Vector = Eigen::VectorXd;

Eigen::Map<const Vector> view(const Parameters& values) { return {values.data(), std::ssize(values)}; }

/// The inverse Hessian that the latest steps suggest.
class Memory {
 public:
  explicit Memory(const Parameters& diagonal) : inverse_diagonal_{view(diagonal).cwiseInverse()} {}

  void remember(Vector step, Vector change) {
    constexpr std::size_t most_pairs = 12;
    const double curvature = step.dot(change);
    if (!(curvature > 0)) return;
    scale_ = curvature / change.cwiseAbs2().dot(inverse_diagonal_);
    pairs_.push_back({std::move(step), std::move(change), curvature});
    if (pairs_.size() > most_pairs) pairs_.pop_front();
  }

  Vector times(Vector vector) const {
    std::vector<double> shares(pairs_.size());
    for (std::size_t i = pairs_.size(); i-- > 0;) {
      shares[i] = pairs_[i].step.dot(vector) / pairs_[i].curvature;
      vector -= shares[i] * pairs_[i].change;
    }
    vector.array() *= scale_ * inverse_diagonal_.array();
    for (std::size_t i = 0; const auto& [step, change, curvature] : pairs_) {
      vector += (shares[i++] - change.dot(vector) / curvature) * step;
    }
    return vector;
  }

 private:
  struct Pair {
    Vector step;
    Vector change;
    double curvature;
  };

  Vector inverse_diagonal_;
  double scale_ = 1;
  std::deque<Pair> pairs_;
};

/// The slope of the whole objective, downhill. It is 0 for a parameter that the L1 penalty holds at 0.
Vector steepest_slope(const Objective& objective, const Iterate& point) {
  Vector slope = view(point.gradient);
  for (std::size_t i = 0; i < objective.l1.size(); ++i) {
    const double l1 = objective.l1[i];
    slope[i] += point.at[i] != 0 ? std::copysign(l1, point.at[i]) : -std::clamp(slope[i], -l1, l1);
  }
  return slope;
}

}  // namespace

bool minimize_by_lbfgs(const Objective& objective, Parameters& at, Stopping& stopping) {
  const Parameters& l1 = objective.l1;
  Memory memory{objective.diagonal};
  Iterate point = objective.evaluate(at);
  for (; stopping.steps_left > 0; --stopping.steps_left) {
    const Vector slope = steepest_slope(objective, point);
    Vector step = -memory.times(slope);
    for (std::size_t i = 0; i < l1.size(); ++i) {
      if (l1[i] > 0 && at[i] == 0 && step[i] * slope[i] >= 0) step[i] = 0;
    }
    const double gain = -step.dot(slope);
    // The memory misses the flattest directions, where more is left to gain than it promises.
    if (objective.is_negligible(50 * gain, point, stopping.tolerance)) return true;

    double length = 1;
    std::optional<Iterate> next = backtrack(objective, point, gain, length, [&](double share) {
      Parameters moved(at.size());
      for (std::size_t i = 0; i < at.size(); ++i) {
        moved[i] = at[i] + share * step[i];
        if (!l1.empty() && l1[i] > 0 && moved[i] * at[i] < 0) moved[i] = 0;
      }
      return moved;
    });
    if (!next) return objective.is_negligible(gain, point, 1e-5);

    Vector change = view(next->gradient) - view(point.gradient);
    for (std::size_t i = 0; i < l1.size(); ++i) {
      if (at[i] == 0 && next->at[i] == 0) change[i] = 0;  // Only the moving parameters' curvature counts.
    }
    memory.remember(view(next->at) - view(at), std::move(change));
    point = *std::move(next);
    at = point.at;
  }
  return false;
}

}  // namespace cauce
