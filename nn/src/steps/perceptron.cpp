#include "steps/perceptron.hpp"

#include <algorithm>
#include <cmath>

#include "dropout.hpp"
#include "row_losses.hpp"

namespace cauce {
namespace {

constexpr double embedding_bound = 0.1;

void append_uniform(std::vector<float>& values, std::size_t count, double bound, Random& random) {
  std::generate_n(std::back_inserter(values), count, [&] { return random.uniform(-bound, bound); });
}

/// The first `size` items of scratch memory that only ever grows.
template <class T>
std::span<T> sized(std::vector<T>& scratch, std::size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return {scratch.data(), size};
}

}  // namespace

double PerceptronShape::weight_count(const Encoding& encoding) const {
  double count = 0;
  for (const EmbeddedColumn& column : encoding.embedded)
    count += static_cast<double>(column.levels) * column.size;
  double inputs = encoding.inputs();
  for (const double width : hidden) count += std::exchange(inputs, width) * width;
  return count + inputs * encoding.outputs();
}

Perceptron::Perceptron(Encoding encoding, PerceptronShape architecture, Random random)
    : encoding_{std::move(encoding)}, architecture_{std::move(architecture)} {
  for (const EmbeddedColumn& column : encoding_.embedded)
    append_uniform(penalized_.values, column.levels * column.size, embedding_bound, random);
  std::size_t inputs = encoding_.inputs();
  for (const std::size_t width : architecture_.hidden)
    add_layer(std::exchange(inputs, width), width, true, random);
  add_layer(inputs, encoding_.outputs(), false, random);
  for (ParameterBlock* block : {&penalized_, &unpenalized_}) block->gradients.resize(block->values.size());
}

void Perceptron::add_layer(std::size_t inputs, std::size_t outputs, bool is_hidden, Random& random) {
  const bool is_normalized = is_hidden && architecture_.batch_norm;
  layers_.push_back({inputs, outputs, penalized_.values.size(), unpenalized_.values.size(), running_.size(),
                     is_normalized});
  const double bound =
      std::sqrt((architecture_.activation == Activation::logistic ? 2.0 : 6.0) / (inputs + outputs));
  append_uniform(penalized_.values, inputs * outputs, bound, random);
  append_uniform(unpenalized_.values, outputs, bound, random);
  if (!is_normalized) return;
  for (const float start : {1, 0}) unpenalized_.values.insert(unpenalized_.values.end(), outputs, start);
  for (const float start : {0, 1}) running_.insert(running_.end(), outputs, start);
}

Perceptron::Loss Perceptron::forward(std::span<const float> batch, Random* random) {
  batch_ = batch.data();
  rows_ = batch.size() / encoding_.width();
  detail::StridedCells input = embed_inputs();
  for (Layer& layer : layers_) {
    layer.input = input;
    detail::multiply({.rows = rows_,
                      .depth = layer.inputs,
                      .columns = layer.outputs,
                      .left = input,
                      .right = &penalized_.values[layer.weights_at],
                      .out = sized(layer.activated, rows_ * layer.outputs).data(),
                      .start = {&unpenalized_.values[layer.biases_at], 0}});
    if (&layer != &layers_.back()) input = {forward_hidden(layer, random), layer.outputs};
  }
  return loss_and_gradient(layers_.back().activated.data());
}

detail::StridedCells Perceptron::embed_inputs() {
  if (encoding_.embedded.empty()) return {batch_, encoding_.width()};
  const std::size_t width = layers_.front().inputs;
  float* out = sized(inputs_, rows_ * width).data();
  for (std::size_t row = 0; row < rows_; ++row) {
    const float* cell = batch_ + row * encoding_.width();
    out = std::copy_n(cell, encoding_.codes_at(), out);
    cell += encoding_.codes_at();
    for (const float* vectors = penalized_.values.data();
         const auto& [name, levels, size] : encoding_.embedded) {
      const Code code = code_in(*cell++);
      out =
          code == missing_code ? std::fill_n(out, size, 0.0F) : std::copy_n(vectors + code * size, size, out);
      vectors += levels * size;
    }
  }
  return {inputs_.data(), width};
}

BatchNormPass Perceptron::norm_pass(Layer& layer) {
  const float* gains = &unpenalized_.values[layer.biases_at + layer.outputs];
  float* means = &running_[layer.running_at];
  return {.rows = rows_,
          .columns = layer.outputs,
          .gains = gains,
          .shifts = gains + layer.outputs,
          .running_means = means,
          .running_variances = means + layer.outputs,
          .normalized = sized(layer.normalized, rows_ * layer.outputs).data(),
          .factors = sized(layer.norm_factors, layer.outputs).data()};
}

const float* Perceptron::forward_hidden(Layer& layer, Random* random) {
  const std::span cells = sized(layer.activated, rows_ * layer.outputs);
  if (layer.is_normalized) batch_norm_forward(norm_pass(layer), random != nullptr, cells.data());
  detail::activate(architecture_.activation, cells);
  if (random == nullptr || architecture_.dropout == 0) return cells.data();
  draw_dropout(architecture_.dropout, *random, sized(layer.dropout_factors, cells.size()));
  multiply_cells(cells.data(), layer.dropout_factors.data(), sized(layer.dropped, cells.size()));
  return layer.dropped.data();
}

Perceptron::Loss Perceptron::loss_and_gradient(const float* scores) {
  const std::span gradient = sized(gradient_, rows_ * encoding_.outputs());
  const bool has_classes = encoding_.classes > 0;
  const auto truth = [&, width = encoding_.width(), first = batch_ + encoding_.target_at()](std::size_t row) {
    const float* cells = first + row * width;
    return RowTruth{has_classes ? static_cast<double>(code_in(cells[0])) : cells[0], cells[1]};
  };
  // scikit-learn halves the squared error, so this keeps the meaning of its alpha.
  const double factor = has_classes ? 1 : 0.5;
  const auto [loss, weight] =
      has_classes ? sum_cross_entropies({scores, gradient.size()}, encoding_.outputs(), truth, factor / rows_,
                                        gradient.data())
                  : sum_squared_errors({scores, rows_}, truth, factor / rows_, gradient.data());
  return {weight > 0 ? factor * loss / weight : 0, weight};
}

void Perceptron::backward() {
  for (std::size_t i = layers_.size(); i-- > 0;) {
    Layer& layer = layers_[i];
    if (i + 1 < layers_.size()) backward_hidden(layer);
    detail::multiply({.rows = layer.inputs,
                      .depth = rows_,
                      .columns = layer.outputs,
                      .left = {layer.input.first, 1, layer.input.row_step},
                      .right = gradient_.data(),
                      .out = &penalized_.gradients[layer.weights_at]});
    // Batch norm cancels the biases, and Adam would blow up the rounding noise in their gradients.
    if (!layer.is_normalized)
      detail::sum_columns(gradient_.data(), rows_, layer.outputs, &unpenalized_.gradients[layer.biases_at]);
    if (i > 0) pass_back(layer, 0);
  }
  if (!encoding_.embedded.empty()) backward_embeddings();
}

void Perceptron::backward_hidden(Layer& layer) {
  const std::span gradient = sized(gradient_, rows_ * layer.outputs);
  if (architecture_.dropout > 0) multiply_cells(gradient.data(), layer.dropout_factors.data(), gradient);
  apply_slope(architecture_.activation, layer.activated.data(), gradient);
  if (!layer.is_normalized) return;
  float* of_gains = &unpenalized_.gradients[layer.biases_at + layer.outputs];
  batch_norm_backward(norm_pass(layer), gradient.data(), of_gains, of_gains + layer.outputs);
}

/// Turns the gradient of the layer's sums into that of its inputs from `first_input` on.
void Perceptron::pass_back(const Layer& layer, std::size_t first_input) {
  const std::size_t inputs = layer.inputs - first_input;
  detail::transpose(&penalized_.values[layer.weights_at + first_input * layer.outputs], inputs, layer.outputs,
                    sized(transposed_, inputs * layer.outputs).data());
  detail::multiply({.rows = rows_,
                    .depth = layer.outputs,
                    .columns = inputs,
                    .left = {gradient_.data(), layer.outputs},
                    .right = transposed_.data(),
                    .out = sized(next_gradient_, rows_ * inputs).data()});
  gradient_.swap(next_gradient_);
}

void Perceptron::backward_embeddings() {
  pass_back(layers_.front(), encoding_.codes_at());
  std::fill_n(penalized_.gradients.begin(), layers_.front().weights_at, 0.0F);
  const float* gradient = gradient_.data();
  for (std::size_t row = 0; row < rows_; ++row) {
    const float* cell = batch_ + row * encoding_.width() + encoding_.codes_at();
    for (float* vectors = penalized_.gradients.data();
         const auto& [name, levels, size] : encoding_.embedded) {
      if (const Code code = code_in(*cell++); code != missing_code)
        std::transform(gradient, gradient + size, vectors + code * size, vectors + code * size, std::plus{});
      gradient += size;
      vectors += levels * size;
    }
  }
}

DenseLayer Perceptron::folded(const Layer& layer) const {
  const std::size_t outputs = layer.outputs;
  Buffer<float> weights{layer.inputs * outputs};
  detail::transpose(&penalized_.values[layer.weights_at], layer.inputs, outputs, weights.data());
  const float* own = &unpenalized_.values[layer.biases_at];
  std::vector<float> biases(own, own + outputs);
  for (std::size_t i = 0; layer.is_normalized && i < outputs; ++i) {
    const float* running = &running_[layer.running_at];
    const float factor = own[outputs + i] / std::sqrt(running[outputs + i] + batch_norm_eps);
    for (float& weight : weights.span(i * layer.inputs, layer.inputs)) weight *= factor;
    biases[i] = (biases[i] - running[i]) * factor + own[2 * outputs + i];
  }
  return {std::move(weights), std::move(biases)};
}

DenseNetwork::Weights Perceptron::weights() const {
  DenseNetwork::Weights learned{
      .features = encoding_.features, .activation = architecture_.activation, .target = encoding_.target};
  for (const float* vectors = penalized_.values.data();
       const auto& [name, levels, size] : encoding_.embedded) {
    learned.embeddings.push_back({name, size, std::vector(vectors, vectors + levels * size)});
    vectors += levels * size;
  }
  for (const Layer& layer : layers_) learned.layers.push_back(folded(layer));
  return learned;
}

}  // namespace cauce
