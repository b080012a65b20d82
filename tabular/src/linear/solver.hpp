// Minimising a mean loss plus a penalty. Newton's method needs few passes over the rows, whatever their
// conditioning; L-BFGS needs no square matrix. `minimize` picks by their cost.
#pragma once

#include "mean_loss.hpp"

namespace cauce {

/// A point, with the objective and the gradient of its smooth part.
struct Iterate {
  Parameters at;
  Parameters gradient = {};
  double value = 0;
};

/// loss + sum(l1 * |w| + l2 * w^2 / 2), with a factor for each parameter.
struct Objective {
  MeanLoss loss;
  Parameters l1;  // Or none.
  Parameters l2;
  Parameters diagonal;  // Roughly the second derivative by each parameter.
  double floor = 0;     // An objective below this is as good as a perfect fit.

  Iterate evaluate(Parameters at) const;
  double l1_penalty(const Parameters& at) const;
  /// Whether a step that promises to lower the objective by `gain` is too small to matter.
  bool is_negligible(double gain, const Iterate& from, double tolerance) const {
    return gain <= tolerance * tolerance * std::max(from.value, floor);
  }
};

struct Stopping {
  double tolerance;
  std::size_t steps_left;
};

/// Each improves `at`, counts its steps off `stopping`, and says whether it converged.
bool minimize(const Objective& objective, Parameters& at, Stopping stopping);
bool minimize_by_newton(const Objective& objective, Parameters& at, Stopping& stopping);
bool minimize_by_lbfgs(const Objective& objective, Parameters& at, Stopping& stopping);

/// About how many multiplications `minimize_by_newton` takes.
double newton_cost(const Objective& objective);

/// The first of `move(1)`, `move(1/2)` and so on, from `length` down, that gains enough of the `gain` that
/// the whole step promises. It leaves the length that it took, and gives nothing if rounding hides every
/// gain.
std::optional<Iterate> backtrack(const Objective& objective, const Iterate& from, double gain, double& length,
                                 const std::function<Parameters(double)>& move);

}  // namespace cauce
