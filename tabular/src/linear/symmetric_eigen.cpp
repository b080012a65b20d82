#include "symmetric_eigen.hpp"

#include <cauce/core/error.hpp>

#include <Eigen/Eigenvalues>

namespace cauce {

Eigensystem symmetric_eigen(const std::vector<double>& matrix, std::size_t size) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{
      Eigen::MatrixXd::Map(matrix.data(), size, size)};
  if (solver.info() != Eigen::Success) throw DataError{"the covariance of the features cannot be decomposed"};
  Eigensystem system;
  for (std::size_t i = size; i-- > 0;) {
    system.values.push_back(solver.eigenvalues()[i]);
    const double* vector = solver.eigenvectors().col(i).data();
    system.vectors.insert(system.vectors.end(), vector, vector + size);
  }
  return system;
}

}  // namespace cauce
