// The eigenvalues of a symmetric matrix. It has a file of its own because Eigen's solver is slow to compile.
#pragma once

#include <vector>

namespace cauce {

struct Eigensystem {
  std::vector<double> values;   // From the largest down.
  std::vector<double> vectors;  // Those of the first values, one after another.
};

/// The matrix is positive semidefinite. It reads the triangle that `add_gram` writes, and finds the first
/// `wanted` vectors.
Eigensystem symmetric_eigen(const std::vector<double>& matrix, std::size_t size, std::size_t wanted);

}  // namespace cauce
