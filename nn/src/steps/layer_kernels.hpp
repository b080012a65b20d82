// The element-wise passes of training a perceptron. Matrices are row-major with no gaps.
#pragma once

#include <cauce/tabular/dense_network.hpp>

namespace cauce {

/// What PyTorch's batch norm adds to a variance.
inline constexpr float batch_norm_eps = 1e-5F;

/// One layer's batch norm on one batch. Each pointer is to an item for each column, unless it says otherwise.
struct BatchNormPass {
  std::size_t rows;
  std::size_t columns;
  const float* gains;
  const float* shifts;
  float* running_means;
  float* running_variances;
  float* normalized;  ///< An item for each cell, kept for the backward pass.
  float* factors;     ///< 1 over each column's deviation, kept too.
};

/// Normalises the cells in place: in training by the batch's own statistics, and else by the running ones.
void batch_norm_forward(const BatchNormPass& pass, bool training, float* cells);

/// Turns the gradients of the outputs into those of the inputs, and writes those of the gains and shifts.
void batch_norm_backward(const BatchNormPass& pass, float* gradients, float* of_gains, float* of_shifts);

/// out = left * right, element by element.
void multiply_cells(const float* left, const float* right, std::span<float> out);

/// Multiplies each gradient by the activation's slope where it gave `outputs`.
void apply_slope(Activation activation, const float* outputs, std::span<float> gradients);

}  // namespace cauce
