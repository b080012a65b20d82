// The two usual losses with their gradients, in one pass over a batch.
#pragma once

#include <cauce/tabular/dense_kernels.hpp>

#include <cmath>

namespace cauce {

/// One row's target and weight. The target is a quantity, a class code or, for a lone score, a probability.
struct RowTruth {
  double target;
  double weight;
};

/// A weighted sum of losses, and the sum of the weights.
struct LossSum {
  double loss = 0;
  double weight = 0;
};

/// Sums the squared errors of one output a row, and writes the gradient of `scale` times that sum.
template <class Truth>
LossSum sum_squared_errors(std::span<const float> outputs, const Truth& truth, double scale,
                           float* gradient) {
  LossSum sum;
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    const auto [target, weight] = truth(row);
    const double error = outputs[row] - target;
    sum = {sum.loss + weight * error * error, sum.weight + weight};
    gradient[row] = static_cast<float>(2 * scale * weight * error);
  }
  return sum;
}

/// The same for the cross-entropy of `width` scores a row.
template <class Truth>
LossSum sum_cross_entropies(std::span<const float> scores, std::size_t width, const Truth& truth,
                            double scale, float* gradient) {
  const std::size_t rows = scores.size() / width;
  const Buffer<double> probabilities{rows * detail::classes_scored(width)};
  detail::softmax_rows(scores.data(), rows, width, probabilities.data(), rows);
  LossSum sum;
  for (std::size_t row = 0; row < rows; ++row) {
    const RowTruth given = truth(row);
    const auto probability = [&](std::size_t label) { return probabilities[label * rows + row]; };
    const auto count = [&](std::size_t label, double share) {
      if (share != 0) sum.loss -= given.weight * share * std::log(probability(label));
    };
    const auto write = [&](std::size_t label, double share) {
      *gradient++ = static_cast<float>(scale * given.weight * (probability(label) - share));
    };
    sum.weight += given.weight;
    if (width == 1) {
      count(0, 1 - given.target);
      count(1, given.target);
      write(1, given.target);
      continue;
    }
    const auto right = static_cast<std::size_t>(given.target);
    count(right, 1);
    for (std::size_t label = 0; label < width; ++label) write(label, label == right ? 1 : 0);
  }
  return sum;
}

}  // namespace cauce
