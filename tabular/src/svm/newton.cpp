// The linear kernel's solver: an augmented Lagrangian method. Each round replaces the loss's corners by
// parabolas of some width, placed by the last round's factors, and minimises that over the weights by Newton
// steps. Only the rows on a parabola enter the Hessian. The rounds converge to the optimum of the true loss.
#include <cauce/core/observer.hpp>

#include <cmath>
#include <numeric>

#include "svm/linear_rows.hpp"
#include "svm/newton_system.hpp"
#include "svm/problem.hpp"

namespace cauce {
namespace {

constexpr std::size_t rows_per_block = 8192;

/// The first two derivatives of the objective along a line.
struct Slope {
  double value = 0;
  double curvature = 0;
};

class NewtonSolver {
 public:
  NewtonSolver(const KernelPoints& points, const DualProblem& problem)
      : points_{points},
        problem_{problem},
        weights_(points.feature_count() + 1),
        pull_(weights_.size()),
        residuals_{problem.targets},
        anchors_(size()),
        factors_(size()),
        changes_(size()) {}

  Solution solve(double tolerance, std::size_t max_steps) {
    const auto [low, high] = std::ranges::minmax(problem_.targets);
    double width = std::max(high - low, tolerance);
    double violation = width;
    sharpness_ = 1 / width;
    Solution solution;
    for (std::size_t steps = 0; steps < max_steps && !solution.converged; ++steps) {
      throw_if_cancelled();
      const double distance = step();
      if (distance > std::max(tolerance / 4, std::min(width, violation) / 4)) continue;
      update_factors();
      violation = largest_violation();
      solution.converged = violation <= tolerance / 2 && distance <= tolerance / 4;
      width = std::max(width / 4, tolerance / 2);
      start_round(width);
    }
    solution.set_factors(problem_, solution.converged ? anchors_ : factors_);
    solution.intercept = weights_.back();
    solution.weights.assign(weights_.begin(), weights_.end() - 1);
    return solution;
  }

 private:
  std::size_t size() const { return problem_.rows.size(); }
  /// How fast a row's factor follows its residual, between its bounds.
  double stiffness(std::size_t i) const { return (problem_.highest[i] - problem_.lowest[i]) * sharpness_; }

  /// The factor that a row takes at this residual: the derivative of its smoothed loss.
  double factor_at(std::size_t i, double residual) const {
    const double wanted = anchors_[i] + stiffness(i) * residual;
    const double dead_zone = stiffness(i) * problem_.epsilon;
    const double shrunk = wanted - std::min(std::max(wanted, -dead_zone), dead_zone);
    return std::min(std::max(shrunk, problem_.lowest[i]), problem_.highest[i]);
  }

  bool is_curved(std::size_t i, double factor) const {
    const bool is_above = factor > problem_.lowest[i];
    const bool is_below = factor < problem_.highest[i];
    const bool is_smooth = factor != 0 || problem_.epsilon == 0;
    return is_above && is_below && is_smooth;
  }

  /// How far a residual is from where its factor says it should be.
  double largest_violation() const {
    double largest = 0;
    for (std::size_t i = 0; i < size(); ++i)
      largest = std::max(largest, std::abs(factors_[i] - anchors_[i]) / stiffness(i));
    return largest;
  }

  /// It also forgets the running sums, so that their rounding does not build up.
  void start_round(double width) {
    sharpness_ = 1 / width;
    anchors_.swap(factors_);
    std::ranges::fill(factors_, 0);
    std::ranges::fill(pull_, 0);
  }

  /// Makes the factors and their pull follow the residuals, and returns the rows on a parabola.
  CurvedRows update_factors() {
    CurvedRows curved;
    Indices moved;
    std::vector<double> amounts;
    for (std::size_t i = 0; i < size(); ++i) {
      const double factor = factor_at(i, residuals_[i]);
      if (is_curved(i, factor)) {
        curved.rows.push_back(problem_.rows[i]);
        curved.curvatures.push_back(stiffness(i));
      }
      if (factor == factors_[i]) continue;
      moved.push_back(problem_.rows[i]);
      amounts.push_back(factor - std::exchange(factors_[i], factor));
    }
    std::ranges::transform(pull_, sum_of_rows(points_, moved, amounts), pull_.begin(), std::plus{});
    return curved;
  }

  /// What the losses add to the slope after going `length` along the step.
  Slope losses_along(double length) const {
    std::vector<Slope> blocks(block_count(size(), rows_per_block));
    parallel_blocks(size(), rows_per_block, [&](std::size_t begin, std::size_t end) {
      Slope sum;
      for (std::size_t i = begin; i < end; ++i) {
        const double factor = factor_at(i, residuals_[i] - length * changes_[i]);
        sum.value += (factors_[i] - factor) * changes_[i];
        sum.curvature += is_curved(i, factor) * stiffness(i) * changes_[i] * changes_[i];
      }
      blocks[begin / rows_per_block] = sum;
    });
    return std::accumulate(blocks.begin(), blocks.end(), Slope{}, [](Slope a, Slope b) {
      return Slope{a.value + b.value, a.curvature + b.curvature};
    });
  }

  /// Finds where the slope is about 0, by Newton's method within a bracket. `start` has the penalty's
  /// curvature.
  double best_length(Slope start) const {
    double low = 0;
    double high = std::numeric_limits<double>::infinity();
    double length = 1;
    for (int trial = 0; trial < 100; ++trial) {
      const Slope losses = losses_along(length);
      const double slope = start.value + length * start.curvature + losses.value;
      if (std::abs(slope) <= 0.05 * std::abs(start.value)) return length;
      (slope < 0 ? low : high) = length;
      const double next = length - slope / (start.curvature + losses.curvature);
      length =
          next > low && next < std::min(high, 4 * length) ? next : std::min((low + high) / 2, 4 * length);
    }
    return low;
  }

  /// Takes a Newton step. Returns the most that its full length would change a decision value.
  double step() {
    const CurvedRows curved = update_factors();
    std::vector<double> descent = pull_;
    for (std::size_t j = 0; j + 1 < descent.size(); ++j) descent[j] -= weights_[j];
    const std::vector<double> step =
        newton_step(points_, curved, curved.rows.empty() ? stiffness(0) : 0, descent);
    multiply_points(points_, problem_.rows, step.data(), step.back(), changes_.data());

    const Slope start{-std::inner_product(step.begin(), step.end(), descent.begin(), 0.0),
                      std::inner_product(step.begin(), step.end() - 1, step.begin(), 0.0)};
    const double length = start.value < 0 ? best_length(start) : 0;
    for (std::size_t j = 0; j < step.size(); ++j) weights_[j] += length * step[j];
    double distance = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      residuals_[i] -= length * changes_[i];
      distance = std::max(distance, std::abs(changes_[i]));
    }
    return distance;
  }

  const KernelPoints& points_;
  const DualProblem& problem_;
  double sharpness_ = 1;           // The inverse of the parabolas' width.
  std::vector<double> weights_;    // The intercept is last.
  std::vector<double> pull_;       // The sum of each factor times its point.
  std::vector<double> residuals_;  // Each target less its decision value.
  std::vector<double> anchors_;    // The factors of the last round.
  std::vector<double> factors_;
  std::vector<double> changes_;  // What the step adds to each decision value.
};

}  // namespace

Solution solve_by_newton(const KernelPoints& points, const DualProblem& problem, const SolverLimits& limits) {
  return NewtonSolver{points, problem}.solve(limits.tolerance, limits.max_steps.value_or(2000));
}

}  // namespace cauce
