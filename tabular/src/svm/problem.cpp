#include "svm/problem.hpp"

#include "svm/kernel_values.hpp"
#include "svm/linear_rows.hpp"

namespace cauce {

void Solution::set_factors(const DualProblem& problem, std::span<const double> all) {
  for (std::size_t i = 0; i < problem.rows.size(); ++i) {
    if (all[i] == 0) continue;
    rows.push_back(problem.rows[i]);
    factors.push_back(all[i]);
  }
}

Solution solve(const KernelPoints& points, Kernel kernel, const DualProblem& problem,
               const SolverLimits& limits) {
  if (kernel != Kernel::linear) return solve_by_decomposition(points, problem, limits);
  const std::size_t rows = problem.rows.size();
  if (rows > 10 * points.depth) return solve_by_newton(points, problem, limits);

  // With few rows for its features a problem is often separable, and then decomposition is quick. If not, it
  // crawls.
  SolverLimits brief = limits;
  brief.max_steps = std::min(20 * rows, limits.max_steps.value_or(20 * rows));
  Solution solution = solve_by_decomposition(points, problem, brief);
  if (!solution.converged) return solve_by_newton(points, problem, limits);
  solution.weights = sum_of_rows(points, solution.rows, solution.factors);
  solution.weights.pop_back();
  return solution;
}

std::vector<double> decision_values(const KernelPoints& points, const Solution& solution,
                                    std::span<const Index> rows) {
  std::vector<double> values(padded(rows.size()), solution.intercept);
  if (solution.weights.empty()) {
    add_kernel_sums(points, solution.rows, solution.factors.data(), PackedPoints{points, rows},
                    values.data());
  } else {
    multiply_points(points, rows, solution.weights.data(), solution.intercept, values.data());
  }
  values.resize(rows.size());
  return values;
}

}  // namespace cauce
