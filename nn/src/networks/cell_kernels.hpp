// A recurrent layer over packed steps, forward and backward, in plain arrays of floats.
#pragma once

#include <cstdint>
#include <span>

namespace cauce {

/// One layer and direction on one batch. Matrices are row-major, and those of steps have a row for each
/// packed step. The gates are in PyTorch's order.
struct RecurrentPass {
  bool is_lstm;
  std::size_t input_size;
  std::size_t size;                           ///< Of the state.
  std::span<const std::int64_t> batch_sizes;  ///< For each time, how many sequences have a step.
  std::size_t steps;                          ///< Their sum.
  const float* inputs;
  const float* input_weights;  ///< A row for each gate unit.
  const float* state_weights;  ///< The same.
  float* gates;                ///< Steps x gate units, after their activations.
  float* previous;             ///< Steps x size: the state that each step began with.
  float* memory;               ///< Steps x size: an LSTM's cell, or the state's share of a GRU's candidate.

  /// The gate units of a step.
  std::size_t units() const { return (is_lstm ? 4 : 3) * size; }
};

/// Where the backward pass writes. `inputs` may be null.
struct RecurrentGradients {
  float* inputs;
  float* input_weights;
  float* state_weights;
  float* input_biases;
  float* state_biases;
};

/// Writes each step's state to `outputs`, and fills the pass's last three matrices.
void run_forward(const RecurrentPass& pass, const float* input_biases, const float* state_biases,
                 float* outputs);

/// Writes the gradients that follow from those of the outputs.
void run_backward(const RecurrentPass& pass, const float* of_outputs, const RecurrentGradients& gradients);

}  // namespace cauce
