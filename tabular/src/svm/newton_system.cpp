#include "svm/newton_system.hpp"

#include <Eigen/Cholesky>

#include "svm/linear_rows.hpp"

namespace cauce {
namespace {

using Eigen::VectorXd;

// Past this many dense features, factorising costs more than the conjugate gradients that it saves.
constexpr std::size_t most_factorised = 1024;

Eigen::Map<const VectorXd> as_vector(const std::vector<double>& items) {
  return {items.data(), std::ssize(items)};
}

/// The system's exact inverse for the dense features and the intercept, and its diagonal's for the rest.
class Preconditioner {
 public:
  Preconditioner(const KernelPoints& points, const CurvedRows& curved, const VectorXd& penalty)
      : depth_{static_cast<Eigen::Index>(points.depth)},
        is_factorised_{points.depth <= most_factorised},
        // A one-hot feature is its own square, so the plain sum of the rows has its part of the diagonal.
        diagonal_{penalty} {
    if (points.code_depth() > 0 || !is_factorised_)
      diagonal_ += as_vector(sum_of_rows(points, curved.rows, curved.curvatures));
    is_factorised_ ? factorise(points, curved, penalty.tail<1>()[0]) : sum_squares(points, curved);
  }

  bool is_exact() const { return is_factorised_ && diagonal_.size() == depth_ + 1; }

  VectorXd solve(const VectorXd& right) const {
    VectorXd solution = right.cwiseQuotient(diagonal_);
    if (!is_factorised_) return solution;
    VectorXd dense(depth_ + 1);
    dense << right.head(depth_), right.tail<1>();
    dense = cholesky_.solve(dense);
    solution.head(depth_) = dense.head(depth_);
    solution.tail<1>() = dense.tail<1>();
    return solution;
  }

 private:
  void factorise(const KernelPoints& points, const CurvedRows& curved, double damping) {
    std::vector<double> cells = gram_of_rows(points, curved.rows, curved.curvatures);
    Eigen::Map<Eigen::MatrixXd> matrix{cells.data(), depth_ + 1, depth_ + 1};
    matrix.diagonal().head(depth_).array() += 1;
    matrix(depth_, depth_) += damping;
    // With huge features, rounding may swamp the identity and leave the matrix indefinite.
    for (int digits = 14; cholesky_.compute(matrix).info() != Eigen::Success && digits >= 0; digits -= 2) {
      matrix.diagonal() *= 1 + std::pow(10.0, -digits);
    }
  }

  void sum_squares(const KernelPoints& points, const CurvedRows& curved) {
    diagonal_.head(depth_).setOnes();
    for (std::size_t i = 0; i < curved.rows.size(); ++i) {
      const Eigen::Map<const VectorXd> numbers{points.numbers_of(curved.rows[i]).data(), depth_};
      diagonal_.head(depth_) += curved.curvatures[i] * numbers.cwiseAbs2();
    }
  }

  Eigen::Index depth_;
  bool is_factorised_;
  VectorXd diagonal_;
  Eigen::LLT<Eigen::MatrixXd> cholesky_;
};

template <class Multiply>
VectorXd conjugate_gradients(const Multiply& multiply, const Preconditioner& preconditioner,
                             VectorXd residual) {
  VectorXd solution = VectorXd::Zero(residual.size());
  VectorXd direction = preconditioner.solve(residual);
  double size = residual.dot(direction);
  const double goal = 1e-4 * size;
  for (int iteration = 0; iteration < 1000 && size > goal; ++iteration) {
    const VectorXd image = multiply(direction);
    const double length = size / direction.dot(image);
    solution += length * direction;
    residual -= length * image;
    const VectorXd preconditioned = preconditioner.solve(residual);
    const double previous = std::exchange(size, residual.dot(preconditioned));
    direction = preconditioned + size / previous * direction;
  }
  return solution;
}

}  // namespace

std::vector<double> newton_step(const KernelPoints& points, const CurvedRows& curved, double damping,
                                const std::vector<double>& descent) {
  VectorXd penalty = VectorXd::Ones(std::ssize(descent));
  penalty.tail<1>()[0] = damping;
  const Preconditioner preconditioner{points, curved, penalty};
  std::vector<double> images(curved.rows.size());
  const auto multiply = [&](const VectorXd& vector) -> VectorXd {
    multiply_points(points, curved.rows, vector.data(), vector.tail<1>()[0], images.data());
    std::ranges::transform(images, curved.curvatures, images.begin(), std::multiplies{});
    return penalty.cwiseProduct(vector) + as_vector(sum_of_rows(points, curved.rows, images));
  };
  const VectorXd step = preconditioner.is_exact()
                            ? preconditioner.solve(as_vector(descent))
                            : conjugate_gradients(multiply, preconditioner, as_vector(descent));
  return {step.begin(), step.end()};
}

}  // namespace cauce
