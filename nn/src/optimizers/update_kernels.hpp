// One pass of an optimiser over a parameter's elements.
#pragma once

#include <cstddef>

namespace cauce {

/// One step of Adam or AdamW.
struct AdamUpdate {
  float* parameter;
  const float* gradient;
  float* mean;            ///< The moving mean of the gradient.
  float* square;          ///< That of its square.
  float* largest_square;  ///< For AMSGrad; otherwise null.
  double beta1;
  double beta2;
  double eps;
  double l2;           ///< Adds this much of the parameter to its gradient.
  double shrink;       ///< Multiplies the parameter first.
  double step_size;    ///< The learning rate over the mean's bias correction.
  double root_factor;  ///< 1 over the root of the square's bias correction.
};

/// One step of gradient descent.
struct SgdUpdate {
  float* parameter;
  const float* gradient;
  float* velocity;  ///< Null with no momentum.
  double rate;
  double l2;
  double momentum;
  double push;  ///< How much of the gradient joins the velocity.
  bool nesterov;
};

/// Updates `count` elements, in parallel if they are many.
void apply(const AdamUpdate& update, std::size_t count);
void apply(const SgdUpdate& update, std::size_t count);

}  // namespace cauce
