// The linear system behind each Newton step of the linear kernel.
#pragma once

#include "svm/kernel_points.hpp"

namespace cauce {

/// The rows at which the loss is curved, and by how much.
struct CurvedRows {
  Indices rows;
  std::vector<double> curvatures;
};

/// Solves (P + the sum of curvature * x x') step = descent. Each x is a point followed by a 1 for the
/// intercept, and P is the identity but for the intercept, where it is `damping`.
std::vector<double> newton_step(const KernelPoints& points, const CurvedRows& curved, double damping,
                                const std::vector<double>& descent);

}  // namespace cauce
