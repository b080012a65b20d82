// The state of a dual problem, or of a part of it, and the steps on two factors at a time that improve it.
#pragma once

#include "svm/problem.hpp"

namespace cauce {

/// At the optimum no factor gains more from rising than another loses from falling.
struct Extremes {
  double best_rise;
  double cheapest_fall;

  double gap() const { return best_rise - cheapest_fall; }
};

/// The last three arrays are padded with factors that cannot move.
struct Factors {
  /// All factors at 0.
  explicit Factors(const DualProblem& problem);
  /// Those of `whole` at these positions.
  Factors(const Factors& whole, std::span<const Index> positions);

  std::size_t size() const { return rows.size(); }
  /// The gain for each unit that a factor rises; minus infinity if it cannot.
  double rise(std::size_t i) const { return residuals[i] + rise_shifts[i]; }
  /// The loss for each unit that a factor falls; infinity if it cannot.
  double fall(std::size_t i) const { return residuals[i] + fall_shifts[i]; }
  /// Whether a factor is at neither a bound nor the kink at 0.
  bool is_free(std::size_t i) const { return rise_shifts[i] == fall_shifts[i]; }

  /// Sets a factor, and leaves the residuals to the caller.
  void set(std::size_t i, double value) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    values[i] = value;
    rise_shifts[i] = value >= highest[i] ? -infinity : (value < 0 ? epsilon : -epsilon);
    fall_shifts[i] = value <= lowest[i] ? infinity : (value > 0 ? -epsilon : epsilon);
  }

  double epsilon;
  Indices rows;
  std::vector<double> values;
  std::vector<double> lowest;
  std::vector<double> highest;
  std::vector<double> residuals;  ///< Each target less its decision value without the intercept.
  std::vector<double> rise_shifts;
  std::vector<double> fall_shifts;

 private:
  void start();
};

Extremes extremes_of(const Factors& factors);

/// Sequential minimal optimisation with second-order choice of pairs, until the gap is below `tolerance`.
/// `kernel` has a padded row for each factor. Returns the number of steps.
std::size_t improve_in_pairs(Factors& factors, const double* kernel, double tolerance, std::size_t max_steps);

}  // namespace cauce
