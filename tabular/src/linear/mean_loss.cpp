#include "mean_loss.hpp"

#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cauce {
namespace {

/// One thread's view of a block of rows, with their scores.
class BlockScores {
 public:
  /// `columns` is the design's dense count or, to have the levels as columns too, its width.
  BlockScores(const MeanLoss& loss, std::size_t columns, std::size_t block_rows)
      : loss_{loss},
        block_rows_{block_rows},
        scratch_{columns, block_rows},
        starts_(columns),
        scores_{std::max<std::size_t>(loss.classes, 1), block_rows} {}

  void load(std::size_t block, const Parameters& at) {
    begin = block * loss_.stride * block_rows_;
    rows = std::min(block_rows_, loss_.design.rows - begin);
    loss_.design.load(begin, rows, scratch_, starts_);
    if (loss_.classes == 2) std::fill_n(scores_[0], rows, 0);
    project_columns(dense(), rows, at.data(), nullptr, free_scores());
    each_level([&](std::size_t place, double& score) { score += at[place]; });
  }

  /// Calls `visit(place, score)` with the parameter of each row's level in each one-hot column.
  template <class Visit>
  void each_level(Visit visit) const {
    const Scores scores = free_scores();
    for (const Design::OneHot& one_hot : loss_.design.one_hot) {
      const Code* codes = one_hot.column.codes().data() + begin;
      for (std::size_t k = 0; k < scores.size(); ++k) {
        const std::size_t first = (dense().size() + one_hot.level) * scores.size() + k;
        for (std::size_t row = 0; row < rows; ++row) {
          if (codes[row] != missing_code) visit(first + codes[row] * scores.size(), scores[k][row]);
        }
      }
    }
  }

  ColumnStarts columns() const { return starts_; }
  ColumnStarts dense() const { return columns().first(loss_.design.dense_count()); }
  Scores all_scores() const { return scores_.columns(); }
  Scores free_scores() const { return all_scores().last(loss_.scores()); }
  const double* weights() const { return loss_.weights.empty() ? nullptr : &loss_.weights[begin]; }
  double weight(std::size_t row) const { return loss_.weights.empty() ? 1 : loss_.weights[begin + row]; }
  double total_weight() const {
    return loss_.weights.empty() ? rows : std::reduce(weights(), weights() + rows);
  }

  std::size_t begin = 0;
  std::size_t rows = 0;

 private:
  const MeanLoss& loss_;
  std::size_t block_rows_;
  ColumnBlock scratch_;
  std::vector<const double*> starts_;
  ColumnBlock scores_;
};

/// Sums `size` numbers over the blocks, and divides them by the rows' weight.
template <class Add>
std::vector<double> mean_over_blocks(const MeanLoss& loss, const Parameters& at, std::size_t columns,
                                     std::size_t size, double cost, Add add) {
  const std::size_t block_rows = std::min(Design::block_rows(columns), loss.design.rows);
  const std::size_t blocks = block_count(loss.design.rows, block_rows * loss.stride);
  std::vector<double> sums =
      sum_over_blocks(blocks, size + 1, cost, [&](std::size_t first, std::size_t last, double* out) {
        BlockScores block{loss, columns, block_rows};
        for (std::size_t number = first; number < last; ++number) {
          block.load(number, at);
          add(block, out);
          out[size] += block.total_weight();
        }
      });
  const double share = 1 / sums.back();
  sums.pop_back();
  for (double& sum : sums) sum *= share;
  return sums;
}

/// Adds a triangle of second derivatives for each pair of scores k <= l, one after another.
void add_curvatures(const MeanLoss& loss, const BlockScores& block, double* out) {
  if (loss.is_quadratic()) return add_gram(block.columns(), block.rows, block.weights(), out);
  softmax(block.all_scores(), block.rows);
  const Scores p = block.free_scores();
  const Buffer<double> curvatures{block.rows};
  for (std::size_t k = 0; k < p.size(); ++k) {
    for (std::size_t l = k; l < p.size(); ++l, out += block.columns().size() * block.columns().size()) {
      for (std::size_t row = 0; row < block.rows; ++row) {
        curvatures[row] = block.weight(row) * p[k][row] * ((k == l ? 1 : 0) - p[l][row]);
      }
      add_gram(block.columns(), block.rows, curvatures.data(), out);
    }
  }
}

}  // namespace

double MeanLoss::evaluate(const Parameters& at, Parameters& gradient) const {
  const auto add = [&](const BlockScores& block, double* out) {
    out[size()] +=
        is_quadratic()
            ? squared_loss_slopes(block.all_scores()[0], block.rows, &targets[block.begin], block.weights())
            : log_loss_slopes(block.all_scores(), block.rows, &labels[block.begin], block.weights());
    add_cross_products(block.free_scores(), block.dense(), block.rows, nullptr, out);
    block.each_level([&](std::size_t place, double slope) { out[place] += slope; });
  };
  gradient = mean_over_blocks(*this, at, design.dense_count(), size() + 1, gradient_cost(), add);
  const double value = gradient.back();
  gradient.pop_back();
  return value;
}

std::vector<double> MeanLoss::hessian(const Parameters& at) const {
  const std::size_t width = design.width();
  const std::vector<double> triangles =
      mean_over_blocks(*this, at, width, scores() * (scores() + 1) / 2 * width * width, hessian_cost(),
                       [&](const BlockScores& block, double* out) { add_curvatures(*this, block, out); });
  std::vector<double> matrix(size() * size());
  const auto set = [&, count = size()](std::size_t a, std::size_t b, double value) {
    matrix[a * count + b] = matrix[b * count + a] = value;
  };
  const double* triangle = triangles.data();
  for (std::size_t k = 0; k < scores(); ++k) {
    for (std::size_t l = k; l < scores(); ++l, triangle += width * width) {
      for (std::size_t i = 0; i < width; ++i) {
        for (std::size_t j = i; j < width; ++j) {
          set(place(k, i), place(l, j), triangle[i * width + j]);
          if (k != l) set(place(k, j), place(l, i), triangle[i * width + j]);
        }
      }
    }
  }
  return matrix;
}

double MeanLoss::gradient_cost() const {
  // Reading a cell from memory takes as long as a dozen multiplications, and a level or an exponential
  // longer.
  const double row =
      design.dense_count() * (12.0 + 2 * scores()) + (50.0 * design.one_hot.size() + 50) * scores();
  return row * design.rows / stride + 200.0 * size();
}

double MeanLoss::hessian_cost() const {
  return gradient_cost() +
         0.35 * scores() * (scores() + 1) * std::pow(design.width(), 2) * design.rows / stride +
         50 * std::pow(size(), 2);
}

}  // namespace cauce
