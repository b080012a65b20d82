#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/row_plan.hpp>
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

/// The first of some row-major cells that `standardize_rows` refused.
std::size_t first_too_large(std::span<const double> cells, const Standardization& by) {
  const std::size_t width = by.centers.size();
  std::size_t i = 0;
  while (i + 1 < cells.size() &&
         std::abs(cells[i] - by.centers[i % width]) / by.scales[i % width] <= detail::largest_standardized)
    ++i;
  return i;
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
    const std::size_t i = first_too_large(cells.span(0, rows * width), *this);
    throw DataError{"column '{}' has {} at row index {}, which is too large for a network to compute with",
                    table.feature_names()[i % width], cells[i], first + i / width};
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

  /// Returns whichever of the two holds the last layer's outputs.
  const float* through_layers(float* in, float* out, std::size_t rows, std::size_t last_layer) const {
    for (std::size_t i = 0; i <= last_layer; ++i, std::swap(in, out)) {
      multiply_rows(in, rows, packed[i], weights.layers[i].biases.data(), out);
      if (i + 1 < packed.size()) detail::activate(weights.activation, {out, rows * packed[i].size()});
    }
    return in;
  }

  /// Plans the first layer's inputs for one row.
  std::span<float> plan_inputs(RowPlan& plan) const {
    CellRefs dense = plan.inputs();
    std::erase_if(dense,
                  [&](const CellRef& cell) { return std::ranges::count(embedded, cell.field->name) > 0; });
    dense = plan.expanded(dense);
    const std::span<float> inputs = plan.room<float>(widest);
    plan.add([this, dense, cells = plan.room(dense.size()), inputs] {
      read_numbers(dense, cells);
      if (detail::standardize_rows(cells.data(), 1, weights.features, inputs.data(), inputs.size())) return;
      const std::size_t i = first_too_large(cells, weights.features);
      throw DataError{"column '{}' has {}, which is too large for a network to compute with",
                      dense[i].field->name, cells[i]};
    });
    for (float* out = inputs.data() + dense.size(); const Embedding& embedding : weights.embeddings) {
      plan.add([&embedding, code = plan.input(embedding.column).code, out] {
        write_embedded(embedding, {code, 1}, out, 0);
      });
      out += embedding.size;
    }
    return inputs;
  }

  void run(const Table& table, std::size_t last_layer, const Sink& sink) const {
    const Table dense = embedded.empty() ? table : table.drop(embedded);
    parallel_blocks(table.rows(), blocks_per_task * rows_per_block, [&](std::size_t begin, std::size_t end) {
      const Buffer<float> in{std::min(end - begin, rows_per_block) * widest};
      const Buffer<float> out{in.size()};
      for (std::size_t first = begin; first < end; first += rows_per_block) {
        const std::size_t rows = std::min(rows_per_block, end - first);
        write_inputs(table, dense, first, rows, in.data());
        sink(first, rows, through_layers(in.data(), out.data(), rows, last_layer));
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

void DenseNetwork::plan_row(RowPlan& plan) const {
  const bool transforms = plan.model().kind() == Kind::transformer;
  const std::size_t layer = transforms ? weights().embedding_layer : weights().layers.size() - 1;
  const std::size_t width = weights().layers[layer].outputs();
  const std::span<double> outputs =
      plan.room(transforms ? width : detail::outputs_of(weights().target, width));
  float* in = state_->plan_inputs(plan).data();
  plan.add([=, this, out = plan.room<float>(state_->widest).data()] {
    const float* scores = state_->through_layers(in, out, 1, layer);
    if (!transforms) return detail::write_outputs(weights().target, scores, 1, width, outputs.data(), 1);
    std::copy_n(scores, width, outputs.begin());
  });
  plan.give(outputs);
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
