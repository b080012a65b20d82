#include "quadratic_model.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace cauce {
namespace {

// Collinear columns leave directions with no curvature. This much keeps steps along them near 0.
constexpr double damping = 1e-11;

auto vector_view(auto& values) { return Eigen::VectorXd::Map(values.data(), values.size()); }

/// The upper triangle U, column-major, with U'U = matrix. Its sums are blocks of dot products, which makes it
/// several times faster than Eigen's, whose instruction set is fixed at compile time.
std::vector<double> cholesky(std::vector<double> matrix, std::size_t size) {
  constexpr std::size_t panel = 12;
  std::vector<const double*> columns;
  std::vector<double> least_pivots;
  for (std::size_t j = 0; j < size; ++j) {
    columns.push_back(&matrix[j * size]);
    least_pivots.push_back(damping * matrix[j * size + j]);
  }
  std::vector<double> sums;
  for (std::size_t top = 0; top < size; top += panel) {
    const ColumnStarts right = std::span{columns}.subspan(top);
    const std::size_t height = std::min(panel, right.size());
    sums.assign(height * right.size(), 0);
    add_cross_products(right.first(height), right, top, nullptr, sums.data());
    for (std::size_t i = top; i < top + height; ++i) {
      for (std::size_t j = i; j < size; ++j) {
        double rest = columns[j][i] - sums[(i - top) * right.size() + j - top];
        for (std::size_t k = top; k < i; ++k) rest -= columns[i][k] * columns[j][k];
        matrix[j * size + i] = j == i ? std::sqrt(std::max(rest, least_pivots[i])) : rest / columns[i][i];
      }
    }
  }
  return matrix;
}

}  // namespace

QuadraticModel::QuadraticModel(const Objective& objective, const Parameters& at)
    : size_{at.size()}, hessian_{objective.loss.hessian(at)} {
  for (std::size_t i = 0; i < size_; ++i)
    hessian_[i * size_ + i] += objective.l2[i] + damping * objective.diagonal[i];
}

void QuadraticModel::update(const Iterate& from, const Iterate& to) {
  auto hessian = Eigen::MatrixXd::Map(hessian_.data(), size_, size_);
  const Eigen::VectorXd step = vector_view(to.at) - vector_view(from.at);
  const Eigen::VectorXd found = vector_view(to.gradient) - vector_view(from.gradient);
  const Eigen::VectorXd expected = hessian * step;
  if (!(step.dot(found) > 0 && step.dot(expected) > 0)) return;
  hessian.noalias() += (found / step.dot(found)) * found.transpose();
  hessian.noalias() -= (expected / step.dot(expected)) * expected.transpose();
  factor_.clear();
}

Parameters QuadraticModel::least_point(const Iterate& from, const Parameters& l1) {
  return l1.empty() ? by_cholesky(from) : by_coordinates(from, l1);
}

Parameters QuadraticModel::by_cholesky(const Iterate& from) {
  if (factor_.empty()) factor_ = cholesky(hessian_, size_);
  const auto above = [&](std::size_t j) { return Eigen::VectorXd::Map(&factor_[j * size_], j); };
  Eigen::VectorXd step = vector_view(from.gradient);
  for (std::size_t j = 0; j < size_; ++j)
    step[j] = (step[j] - above(j).dot(step.head(j))) / factor_[j * size_ + j];
  for (std::size_t j = size_; j-- > 0;) {
    step[j] /= factor_[j * size_ + j];
    step.head(j) -= step[j] * above(j);
  }
  Parameters least = from.at;
  vector_view(least) -= step;
  return least;
}

Parameters QuadraticModel::by_coordinates(const Iterate& from, const Parameters& l1) const {
  constexpr int most_sweeps = 2000;
  Parameters least = from.at;
  Eigen::VectorXd slope = vector_view(from.gradient);
  double total_gain = 0;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double gain = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const double curvature = hessian_[i * size_ + i];
      const double pull = curvature * least[i] - slope[i];
      const double best = (pull - std::clamp(pull, -l1[i], l1[i])) / curvature;
      if (best == least[i]) continue;
      slope += (best - least[i]) * Eigen::VectorXd::Map(&hessian_[i * size_], size_);
      gain += curvature * std::pow(best - least[i], 2);
      least[i] = best;
    }
    total_gain += gain;
    if (gain <= std::max(1e-10 * total_gain, 1e-24 * from.value)) break;
  }
  return least;
}

}  // namespace cauce
