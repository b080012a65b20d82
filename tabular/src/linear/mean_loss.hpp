// The weighted mean loss of a linear model over a design, and its derivatives.
//
// The parameters are a row of dense features for each score, and then a number for each score at each level.
#pragma once

#include "design.hpp"

namespace cauce {

using Parameters = std::vector<double>;

struct MeanLoss {
  Design design;
  Array<double> weights = {};  // Or none.
  Array<double> targets = {};  // For the squared loss.
  Array<Code> labels = {};     // For the log-loss.
  std::size_t classes = 0;
  std::size_t stride = 1;  // Above 1, the loss is over a sample: one block of rows in so many.

  /// Two classes need one score, as the first one's stays 0.
  std::size_t scores() const { return classes > 2 ? classes : 1; }
  std::size_t size() const { return scores() * design.width(); }
  /// Where the parameter of a score and a feature of the design is.
  std::size_t place(std::size_t score, std::size_t feature) const {
    const std::size_t dense = design.dense_count();
    return feature < dense ? score * dense + feature : feature * scores() + score;
  }
  bool is_quadratic() const { return classes == 0; }

  /// The loss at `at`, with its gradient.
  double evaluate(const Parameters& at, Parameters& gradient) const;
  /// The whole symmetric matrix of second derivatives.
  std::vector<double> hessian(const Parameters& at) const;

  /// About how many multiplications each of those takes.
  double gradient_cost() const;
  double hessian_cost() const;
};

}  // namespace cauce
