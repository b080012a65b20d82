#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#include <cmath>

#include "kernels/products.hpp"

namespace cauce {
namespace {

// The layers of this many rows stay in the first two caches.
constexpr std::size_t rows_per_block = 96;
constexpr std::size_t blocks_per_task = 8;

void write_embedded(const Embedding& embedding, std::span<const Code> codes, float* out, std::size_t stride) {
  const auto known = static_cast<Code>(embedding.vectors.size() / embedding.size);
  for (const Code code : codes) {
    if (code >= 0 && code < known) {
      std::copy_n(embedding.vectors.data() + code * embedding.size, embedding.size, out);
    } else {
      std::fill_n(out, embedding.size, 0.0F);
    }
    out += stride;
  }
}

}  // namespace

void Standardization::write(const Table& table, std::size_t begin, std::size_t end, float* out,
                            std::size_t stride) const {
  const std::size_t width = centers.size();
  const Buffer<double> cells{std::min(end - begin, rows_per_block) * width};
  for (std::size_t first = begin; first < end; first += rows_per_block) {
    const std::size_t rows = std::min(rows_per_block, end - first);
    write_row_major(table, first, first + rows, cells.data());
    if (detail::standardize_rows(cells.data(), rows, *this, out + (first - begin) * stride, stride)) continue;
    for (std::size_t i = 0; i < rows * width; ++i) {
      if (std::abs(cells[i] - centers[i % width]) / scales[i % width] <= detail::largest_standardized)
        continue;
      throw DataError{"column '{}' has {} at row index {}, which is too large for a network to compute with",
                      table.feature_names()[i % width], cells[i], first + i / width};
    }
  }
}

void detail::write_outputs(const Standardization& target, const float* scores, std::size_t rows,
                           std::size_t width, double* out, std::size_t stride) {
  if (target.centers.empty()) return softmax_rows(scores, rows, width, out, stride);
  for (std::size_t row = 0; row < rows; ++row) out[row] = target.centers[0] + target.scales[0] * scores[row];
}

struct DenseNetwork::State {
  /// Takes the position of a block's first row, its number of rows, and their row-major outputs.
  using Sink = std::function<void(std::size_t, std::size_t, const float*)>;

  Weights weights;
  Table history;
  Names embedded = {};
  std::vector<Panels<float>> packed = {};
  std::size_t widest = 0;

  void write_inputs(const Table& table, const Table& dense, std::size_t first, std::size_t rows,
                    float* out) const {
    const std::size_t stride = weights.layers.front().inputs();
    weights.features.write(dense, first, first + rows, out, stride);
    out += weights.features.centers.size();
    for (const Embedding& embedding : weights.embeddings) {
      write_embedded(embedding, std::span{table[embedding.column].codes()}.subspan(first, rows), out, stride);
      out += embedding.size;
    }
  }

  void run(const Table& table, std::size_t last_layer, const Sink& sink) const {
    const Table dense = embedded.empty() ? table : table.drop(embedded);
    parallel_blocks(table.rows(), blocks_per_task * rows_per_block, [&](std::size_t begin, std::size_t end) {
      Buffer<float> in{std::min(end - begin, rows_per_block) * widest};
      Buffer<float> out{in.size()};
      for (std::size_t first = begin; first < end; first += rows_per_block) {
        const std::size_t rows = std::min(rows_per_block, end - first);
        write_inputs(table, dense, first, rows, in.data());
        for (std::size_t i = 0; i <= last_layer; ++i, std::swap(in, out)) {
          multiply_rows(in.data(), rows, packed[i], weights.layers[i].biases.data(), out.data());
          if (i + 1 < packed.size())
            detail::activate(weights.activation, out.span(0, rows * packed[i].size()));
        }
        sink(first, rows, in.data());
      }
    });
  }
};

DenseNetwork::DenseNetwork(Weights weights, Table history) {
  State state{std::move(weights), std::move(history)};
  for (const Embedding& embedding : state.weights.embeddings) state.embedded.push_back(embedding.column);
  for (const DenseLayer& layer : state.weights.layers) {
    state.packed.emplace_back(layer.weights.data(), layer.outputs(), layer.inputs());
    state.widest = std::max({state.widest, layer.inputs(), layer.outputs()});
  }
  state_ = std::make_shared<const State>(std::move(state));
}

const DenseNetwork::Weights& DenseNetwork::weights() const { return state_->weights; }

Table DenseNetwork::statistics(const Signature& /*signature*/) const { return state_->history; }

Traits DenseNetwork::step_traits(Kind kind) {
  return {.kind = kind,
          .takes_categories = true,
          .exemptions = {{Check::weights, "batches and the validation split count rows"}}};
}

Array<double> DenseNetwork::predict(const Table& table) const {
  const std::size_t width = weights().layers.back().outputs();
  Buffer<double> outputs{table.rows() * detail::outputs_of(weights().target, width)};
  state_->run(table, weights().layers.size() - 1,
              [&](std::size_t first, std::size_t rows, const float* scores) {
                detail::write_outputs(weights().target, scores, rows, width, &outputs[first], table.rows());
              });
  return outputs;
}

Table DenseNetwork::layer_output(const Table& table, std::size_t layer) const {
  if (layer >= weights().layers.size())
    throw OptionError{"layer must be from 0 to {}; found {}", weights().layers.size() - 1, layer};
  const std::size_t size = weights().layers[layer].outputs();
  const Buffer<float> vectors{table.rows() * size};
  state_->run(table, layer, [&](std::size_t first, std::size_t rows, const float* outputs) {
    std::copy_n(outputs, rows * size, &vectors[first * size]);
  });
  return embedding_table(vectors, size);
}

}  // namespace cauce
