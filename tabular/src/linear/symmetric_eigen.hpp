// The eigenvalues of a symmetric matrix. It has a file of its own because Eigen's solver is slow to compile.
#pragma once

#include <vector>

namespace cauce {

struct Eigensystem {
  std::vector<double> values;   // From the largest down.
  std::vector<double> vectors;  // One after another, in that order.
};

/// Reads the triangle that `add_gram` writes.
Eigensystem symmetric_eigen(const std::vector<double>& matrix, std::size_t size);

}  // namespace cauce
