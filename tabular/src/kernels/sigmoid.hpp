// Curves that turn scores into probabilities.
#pragma once

#include <cmath>
#include <span>

namespace cauce {

/// The logistic function of a line.
struct Sigmoid {
  double slope = 0;
  double intercept = 0;

  double operator()(double score) const { return 1 / (1 + std::exp(-(slope * score + intercept))); }
};

/// A row's score and what it turned out to be.
struct ScoredRow {
  double score;
  bool is_positive;
  double weight;
};

/// Platt's likeliest sigmoid, with the labels smoothed by one row each way so that separable scores have one.
Sigmoid fit_sigmoid(std::span<const ScoredRow> rows);

/// The value at `score` of a curve that is straight between its sorted `knots`, and level beyond them.
double interpolated(std::span<const double> knots, std::span<const double> values, double score);

}  // namespace cauce
