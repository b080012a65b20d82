// The objective near a point, as Newton's method sees it.
#pragma once

#include "solver.hpp"

namespace cauce {

class QuadraticModel {
 public:
  /// Takes the objective's exact curvature at `at`.
  QuadraticModel(const Objective& objective, const Parameters& at);

  /// Corrects the curvature along the step between two points, by the BFGS rule.
  void update(const Iterate& from, const Iterate& to);
  /// The point where the model around `from` is least, with the L1 penalty if there is one.
  Parameters least_point(const Iterate& from, const Parameters& l1);

 private:
  Parameters by_cholesky(const Iterate& from);
  Parameters by_coordinates(const Iterate& from, const Parameters& l1) const;

  std::size_t size_;
  std::vector<double> hessian_;
  std::vector<double> factor_;  // Its Cholesky factor, once needed.
};

}  // namespace cauce
