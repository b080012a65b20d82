#include "symmetric_eigen.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/random.hpp>

#include <Eigen/Eigenvalues>
#include <optional>

namespace cauce {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A symmetric tridiagonal matrix whose entries are at most 1 in size.
struct Tridiagonal {
  VectorXd diagonal;
  VectorXd beside;

  /// Solves (T - shift) x = b in place. A pivot of 0 is nudged: x then grows along the eigenvector, as it
  /// should.
  void solve(double shift, VectorXd& b) const {
    VectorXd pivots = diagonal.array() - shift;
    for (Index i = 0; i < b.size(); ++i) {
      if (i > 0) {
        const double factor = beside[i - 1] / pivots[i - 1];
        pivots[i] -= factor * beside[i - 1];
        b[i] -= factor * b[i - 1];
      }
      if (std::abs(pivots[i]) < 1e-16) pivots[i] = 1e-16;
    }
    for (Index i = b.size(); i-- > 0;)
      b[i] = (b[i] - (i < beside.size() ? beside[i] * b[i + 1] : 0)) / pivots[i];
  }

  double residual(double value, const VectorXd& x) const {
    VectorXd rest = (diagonal.array() - value) * x.array();
    rest.head(beside.size()) += beside.cwiseProduct(x.tail(beside.size()));
    rest.tail(beside.size()) += beside.cwiseProduct(x.head(beside.size()));
    return rest.norm();
  }

  Eigen::SelfAdjointEigenSolver<MatrixXd> solved(Eigen::DecompositionOptions options) const {
    Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal, beside, options);
    if (solver.info() != Eigen::Success)
      throw DataError{"the covariance of the features cannot be decomposed"};
    return solver;
  }
};

/// A few vectors by inverse iteration, far cheaper than all of them; nothing if one does not come out exact.
std::optional<MatrixXd> few_vectors(const Tridiagonal& matrix, const VectorXd& values, Index wanted) {
  MatrixXd vectors(values.size(), wanted);
  Random random{0};
  VectorXd x(values.size());
  for (Index k = 0; k < wanted; ++k) {
    for (double& entry : x) entry = random.uniform(-1, 1);
    for (int round = 0; round < 3; ++round) {
      matrix.solve(values[k], x);
      // Twice, because equal values make the first pass cancel most of x.
      for (Index j = 0; j < 2 * k; ++j) x -= vectors.col(j % k).dot(x) * vectors.col(j % k);
      x /= x.norm();
    }
    if (!(matrix.residual(values[k], x) < 1e-13)) return std::nullopt;
    vectors.col(k) = x;
  }
  return vectors;
}

}  // namespace

Eigensystem symmetric_eigen(const std::vector<double>& matrix, std::size_t size, std::size_t wanted) {
  const auto given = MatrixXd::Map(matrix.data(), size, size);
  const double unit = std::max(given.trace(), std::numeric_limits<double>::min());
  const Eigen::Tridiagonalization<MatrixXd> reduced{MatrixXd{given / unit}};
  const Tridiagonal tridiagonal{reduced.diagonal(), reduced.subDiagonal()};
  const VectorXd values = tridiagonal.solved(Eigen::EigenvaluesOnly).eigenvalues().reverse();

  std::optional<MatrixXd> vectors;
  if (3 * wanted < size) vectors = few_vectors(tridiagonal, values, wanted);
  if (!vectors)
    vectors =
        tridiagonal.solved(Eigen::ComputeEigenvectors).eigenvectors().rightCols(wanted).rowwise().reverse();
  reduced.matrixQ().applyThisOnTheLeft(*vectors);

  Eigensystem system{{values.begin(), values.end()}, {vectors->data(), vectors->data() + vectors->size()}};
  for (double& value : system.values) value *= unit;
  return system;
}

}  // namespace cauce
