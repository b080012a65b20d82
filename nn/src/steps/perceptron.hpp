// A perceptron in training. Its gradients are written out by hand: that is several times faster than autograd
// on small layers, and its bits depend on neither the threads nor a global generator.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#include "steps/encoding.hpp"
#include "steps/layer_kernels.hpp"

namespace cauce {

/// The choices that shape a perceptron.
struct PerceptronShape {
  std::vector<std::size_t> hidden;
  Activation activation;
  double dropout;
  bool batch_norm;

  /// How many weights it has on this encoding; a double, because that may be past any limit.
  double weight_count(const Encoding& encoding) const;
};

/// Numbers that the optimiser steps together, with their gradients.
struct ParameterBlock {
  std::vector<float> values;
  std::vector<float> gradients;
};

class Perceptron {
 public:
  /// Draws the first weights as scikit-learn does, by Glorot's rule.
  Perceptron(Encoding encoding, PerceptronShape architecture, Random random);

  /// The weights and embeddings, which the L2 penalty applies to.
  ParameterBlock& penalized() { return penalized_; }
  /// The biases, and batch norm's gains and shifts.
  ParameterBlock& unpenalized() { return unpenalized_; }
  /// Batch norm's running means and variances.
  std::vector<float>& running() { return running_; }

  /// A batch's loss, and its total weight.
  struct Loss {
    double mean;
    double weight;
  };

  /// Runs encoded rows through it. `random` draws the dropout; without one it is in eval mode.
  Loss forward(std::span<const float> batch, Random* random);
  /// Writes the gradients of the last batch's weighted loss over its number of rows. The batch must still
  /// live.
  void backward();

  /// What it has learned, with batch norm folded into the layers.
  DenseNetwork::Weights weights() const;

 private:
  /// Where a layer's numbers are in the blocks, and what it keeps of the last batch.
  struct Layer {
    std::size_t inputs;
    std::size_t outputs;
    std::size_t weights_at;  ///< A row for each input.
    std::size_t biases_at;   ///< With batch norm, the gains and shifts follow them.
    std::size_t running_at;
    bool is_normalized;
    detail::StridedCells input = {};
    std::vector<float> activated = {};
    std::vector<float> normalized = {};
    std::vector<float> norm_factors = {};
    std::vector<float> dropout_factors = {};
    std::vector<float> dropped = {};
  };

  void add_layer(std::size_t inputs, std::size_t outputs, bool is_hidden, Random& random);
  detail::StridedCells embed_inputs();
  const float* forward_hidden(Layer& layer, Random* random);
  BatchNormPass norm_pass(Layer& layer);
  Loss loss_and_gradient(const float* scores);
  void backward_hidden(Layer& layer);
  void pass_back(const Layer& layer, std::size_t first_input);
  void backward_embeddings();
  DenseLayer folded(const Layer& layer) const;

  Encoding encoding_;
  PerceptronShape architecture_;
  ParameterBlock penalized_;  ///< Starts with the embeddings.
  ParameterBlock unpenalized_;
  std::vector<float> running_;
  std::vector<Layer> layers_;

  const float* batch_ = nullptr;
  std::size_t rows_ = 0;
  std::vector<float> inputs_;
  std::vector<float> gradient_;
  std::vector<float> next_gradient_;
  std::vector<float> transposed_;
};

}  // namespace cauce
