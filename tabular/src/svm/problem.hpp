// The one optimisation that both classification and regression come down to.
#pragma once

#include "svm/kernel_points.hpp"

namespace cauce {

/// Minimise b'Kb / 2 - targets.b + epsilon |b|_1 over factors b within their bounds that sum to 0.
/// For two classes the targets are -1 and 1, epsilon is 0, and a factor has the sign of its target.
struct DualProblem {
  Indices rows;  ///< The point of each factor.
  std::vector<double> targets;
  std::vector<double> lowest;
  std::vector<double> highest;
  double epsilon = 0;

  void add(Index row, double target, double low, double high) {
    rows.push_back(row);
    targets.push_back(target);
    lowest.push_back(low);
    highest.push_back(high);
  }
};

/// When to stop, and how much memory to use on the way.
struct SolverLimits {
  double tolerance;
  std::optional<std::size_t> max_steps;
  double cache_bytes;       ///< What the user allows. It may steer the solver.
  std::size_t at_once = 1;  ///< How many problems share the cache. That changes no result.
};

/// The rows whose factor is not 0, in the problem's order.
struct Solution {
  Indices rows;
  std::vector<double> factors;
  double intercept = 0;
  std::vector<double> weights;  ///< For the linear kernel, one for each feature of the points.
  bool converged = false;

  /// Keeps those of the problem's factors that are not 0.
  void set_factors(const DualProblem& problem, std::span<const double> all);
};

/// Solves the problem in the way that suits the kernel.
Solution solve(const KernelPoints& points, Kernel kernel, const DualProblem& problem,
               const SolverLimits& limits);

/// The solution's decision values for some of the points.
std::vector<double> decision_values(const KernelPoints& points, const Solution& solution,
                                    std::span<const Index> rows);

/// For any kernel: improves a few factors at a time. Time grows with the rows times the support vectors.
Solution solve_by_decomposition(const KernelPoints& points, const DualProblem& problem,
                                const SolverLimits& limits);

/// For the linear kernel: Newton steps on the weights. Time grows with the rows.
Solution solve_by_newton(const KernelPoints& points, const DualProblem& problem, const SolverLimits& limits);

}  // namespace cauce
