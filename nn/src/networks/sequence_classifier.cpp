#include <cauce/core/error.hpp>
#include <cauce/nn/networks.hpp>

#include <torch/csrc/autograd/custom_function.h>

#include "networks/cell_kernels.hpp"
#include "networks/layers.hpp"
#include "shapes.hpp"

namespace cauce {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using torch::nn::utils::rnn::PackedSequence;

std::span<const std::int64_t> counts_in(const at::Tensor& batch_sizes) {
  return {batch_sizes.const_data_ptr<std::int64_t>(), static_cast<std::size_t>(batch_sizes.numel())};
}

float* cells(const at::Tensor& tensor) { return tensor.mutable_data_ptr<float>(); }

/// A whole layer as one node of autograd, where LibTorch makes a dozen for each time.
struct FusedLayer : torch::autograd::Function<FusedLayer> {
  /// `kept` is the steps, the two matrices of weights, the batch sizes, and the three matrices of a pass.
  static RecurrentPass pass_over(const variable_list& kept) {
    const auto size = static_cast<std::size_t>(kept[2].size(1));
    return {.is_lstm = kept[2].size(0) == 4 * kept[2].size(1),
            .input_size = static_cast<std::size_t>(kept[0].size(1)),
            .size = size,
            .batch_sizes = counts_in(kept[3]),
            .steps = static_cast<std::size_t>(kept[0].size(0)),
            .inputs = kept[0].const_data_ptr<float>(),
            .input_weights = kept[1].const_data_ptr<float>(),
            .state_weights = kept[2].const_data_ptr<float>(),
            .gates = cells(kept[4]),
            .previous = cells(kept[5]),
            .memory = cells(kept[6])};
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& steps,
                            const at::Tensor& input_weights, const at::Tensor& state_weights,
                            const at::Tensor& input_biases, const at::Tensor& state_biases,
                            const at::Tensor& batch_sizes) {
    const auto matrix = [&](std::int64_t width) { return at::empty({steps.size(0), width}, at::kFloat); };
    const std::int64_t size = state_weights.size(1);
    const variable_list kept{
        steps,        input_weights, state_weights, batch_sizes, matrix(state_weights.size(0)),
        matrix(size), matrix(size)};
    at::Tensor outputs = matrix(size);
    run_forward(pass_over(kept), input_biases.const_data_ptr<float>(), state_biases.const_data_ptr<float>(),
                cells(outputs));
    context->save_for_backward(kept);
    return outputs;
  }

  static variable_list backward(AutogradContext* context, const variable_list& of_outputs) {
    if (at::GradMode::is_enabled())
      throw OptionError{"SequenceClassifier has no second derivative in float32"};
    const variable_list kept = context->get_saved_variables();
    const auto biases = [&] { return at::empty({kept[1].size(0)}, at::kFloat); };
    variable_list found{context->needs_input_grad(0) ? at::empty_like(kept[0]) : at::Tensor{},
                        at::empty_like(kept[1]),
                        at::empty_like(kept[2]),
                        biases(),
                        biases(),
                        at::Tensor{}};
    run_backward(pass_over(kept), of_outputs[0].contiguous().const_data_ptr<float>(),
                 {found[0].defined() ? cells(found[0]) : nullptr, cells(found[1]), cells(found[2]),
                  cells(found[3]), cells(found[4])});
    return found;
  }
};

/// Each packed step's state after one layer in one direction.
at::Tensor run_layer(Cell cell, const at::Tensor& steps, const at::Tensor& batch_sizes,
                     const std::vector<at::Tensor>& weights) {
  const auto suits = [](const at::Tensor& tensor) {
    return tensor.is_cpu() && tensor.scalar_type() == at::kFloat && tensor.is_contiguous();
  };
  if (suits(steps) && std::ranges::all_of(weights, suits))
    return FusedLayer::apply(steps, weights[0], weights[1], weights[2], weights[3], batch_sizes);
  const at::Tensor start = steps.new_zeros({1, counts_in(batch_sizes).front(), weights[1].size(1)});
  const bool trains = at::GradMode::is_enabled();
  if (cell == Cell::gru)
    return std::get<0>(at::gru(steps, batch_sizes, start, weights, true, 1, 0, trains, false));
  return std::get<0>(at::lstm(steps, batch_sizes, {start, start}, weights, true, 1, 0, trains, false));
}

/// Places among packed steps.
struct Places {
  at::Tensor last;      ///< Of each sequence's last step.
  at::Tensor mirrored;  ///< For each step, the one as far from its sequence's other end.
};

Places places_in(std::span<const std::int64_t> counts, const at::Tensor& steps) {
  std::vector<std::int64_t> starts{0};
  for (const std::int64_t count : counts) starts.push_back(starts.back() + count);
  if (counts.empty() || counts.back() < 1 || !std::ranges::is_sorted(counts, std::greater{}) ||
      starts.back() != steps.size(0))
    throw DataError{"the batch sizes of a packed sequence do not fit its {} steps", steps.size(0)};

  std::vector<std::int64_t> last(counts.front());
  std::vector<std::int64_t> mirrored(starts.back());
  std::size_t length = counts.size();
  for (std::int64_t sequence = 0; sequence < counts.front(); ++sequence) {
    while (counts[length - 1] <= sequence) --length;
    last[sequence] = starts[length - 1] + sequence;
    for (std::size_t time = 0; time < length; ++time)
      mirrored[starts[time] + sequence] = starts[length - 1 - time] + sequence;
  }
  return {at::tensor(last).to(steps.device()), at::tensor(mirrored).to(steps.device())};
}

}  // namespace

void SequenceClassifierOptions::declare(Options& options) {
  options.add("input_size", input_size, at_least(1), "The features of a step");
  options.add("classes", classes, at_least(1), "The scores that it gives");
  options.add("cell", cell, {"gru", "lstm"}, "The kind of each layer");
  options.add("hidden_size", hidden_size, at_least(1).up_to(16'384), "The size of each layer's state");
  options.add("num_layers", num_layers, at_least(1).up_to(1024), "How many are stacked");
  options.add("bidirectional", bidirectional, "Whether each also reads the sequence backwards");
  options.add("dropout", dropout, at_least(0).below(1), "Between the layers, and before the scores");
  options.add("seed", seed, "Seeds the first weights");
}

SequenceClassifierImpl::SequenceClassifierImpl(const SequenceClassifierOptions& options) : options_{options} {
  validate_options("SequenceClassifier", options);
  Random draws{~options.seed};
  torch::nn::Module& rnn = add_part(*this, "rnn");
  const std::int64_t size = options.hidden_size;
  const std::int64_t units = (options.cell == Cell::lstm ? 4 : 3) * size;
  const int directions = options.bidirectional ? 2 : 1;
  for (std::int64_t layer = 0; layer < options.num_layers; ++layer) {
    for (int direction = 0; direction < directions; ++direction) {
      const auto add = [&](std::string_view name, at::IntArrayRef shape) {
        return add_uniform(rnn, fmt::format("{}_l{}{}", name, layer, direction == 0 ? "" : "_reverse"), shape,
                           size, draws);
      };
      layers_.push_back({add("weight_ih", {units, layer == 0 ? options.input_size : directions * size}),
                         add("weight_hh", {units, size}), add("bias_ih", {units}), add("bias_hh", {units})});
    }
  }
  head_ = add_head(*this, directions * size, options.classes, draws);
}

at::Tensor SequenceClassifierImpl::dropped(const at::Tensor& values) {
  return keyed_dropout(values, is_training() ? options_.dropout : 0, random);
}

at::Tensor SequenceClassifierImpl::embed(const PackedSequence& batch) {
  at::Tensor steps = (batch.data().dim() == 1 ? batch.data().unsqueeze(1) : batch.data()).contiguous();
  if (steps.dim() != 2 || steps.size(1) != options_.input_size ||
      steps.scalar_type() != head_[0].scalar_type()) {
    throw DataError{"the packed steps hold {} in the shape {}; expected {} features of {}",
                    c10::toString(steps.scalar_type()), shape_of(steps), options_.input_size,
                    c10::toString(head_[0].scalar_type())};
  }
  const at::Tensor batch_sizes = batch.batch_sizes().contiguous();
  const Places places = places_in(counts_in(batch_sizes), steps);
  at::Tensor last;
  for (auto weights = layers_.begin(); weights != layers_.end();) {
    if (weights != layers_.begin()) steps = dropped(steps);
    at::Tensor states = run_layer(options_.cell, steps, batch_sizes, *weights++);
    last = states.index_select(0, places.last);
    if (options_.bidirectional) {
      const at::Tensor reversed =
          run_layer(options_.cell, steps.index_select(0, places.mirrored), batch_sizes, *weights++);
      last = at::cat({last, reversed.index_select(0, places.last)}, 1);
      if (weights != layers_.end()) states = at::cat({states, reversed.index_select(0, places.mirrored)}, 1);
    }
    steps = states;
  }
  return batch.unsorted_indices().defined() ? last.index_select(0, batch.unsorted_indices()) : last;
}

at::Tensor SequenceClassifierImpl::embed(const Padded& batch) {
  if (!batch.mask.any().item<bool>()) return head_[0].new_zeros({batch.mask.size(0), head_[0].size(1)});
  const Packed packed = pack(batch);
  const PackedSequence steps = packed;
  return packed.with_empty_rows(embed(steps), 0);
}

at::Tensor SequenceClassifierImpl::forward(const Padded& batch) {
  return at::linear(dropped(embed(batch)), head_[0], head_[1]);
}

at::Tensor SequenceClassifierImpl::forward_packed(const PackedSequence& batch) {
  return at::linear(dropped(embed(batch)), head_[0], head_[1]);
}

void SequenceClassifierImpl::pretty_print(std::ostream& stream) const {
  print_options(stream, "SequenceClassifier", options_);
}

}  // namespace cauce
