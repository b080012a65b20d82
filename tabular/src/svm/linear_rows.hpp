// Products with the points of the linear kernel, which read one-hot codes as they are.
#pragma once

#include "svm/kernel_points.hpp"

namespace cauce {

/// out[i] = intercept + weights . the point `rows[i]`.
void multiply_points(const KernelPoints& points, std::span<const Index> rows, const double* weights,
                     double intercept, double* out);

/// The sum of each factor times its point, and after the last feature, the sum of the factors.
std::vector<double> sum_of_rows(const KernelPoints& points, std::span<const Index> rows,
                                std::span<const double> factors);

/// The sum of each factor times its point's outer product, over the dense features and a constant 1 after
/// them. Only the lower triangle is set, in column-major order.
std::vector<double> gram_of_rows(const KernelPoints& points, std::span<const Index> rows,
                                 std::span<const double> factors);

}  // namespace cauce
