#include "networks/cell_kernels.hpp"

#include <cauce/tabular/dense_kernels.hpp>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "networks/cell_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// Keeps NaN, which Exp would hide, so that a bad input shows in the loss.
HWY_INLINE Floats sigmoid(Floats x) {
  const Floats power = hn::Exp(FloatTag{}, hn::Clamp(hn::Neg(x), all(-80), all(80)));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Div(all(1), hn::Add(power, all(1))));
}
HWY_INLINE Floats tanh(Floats x) { return hn::MulSub(sigmoid(hn::Add(x, x)), all(2), all(1)); }

/// `gradient` times the slope of the activation where it gave `y`.
HWY_INLINE Floats through_sigmoid(Floats gradient, Floats y) {
  return hn::Mul(gradient, hn::NegMulAdd(y, y, y));
}
HWY_INLINE Floats through_tanh(Floats gradient, Floats y) {
  return hn::Mul(gradient, hn::NegMulAdd(y, y, all(1)));
}

/// One sequence's step. `before` is the state that a GRU begins with, or an LSTM's cell.
void step_forward(const RecurrentPass& pass, std::size_t step, const float* from_state, const float* before,
                  float* output) {
  const std::size_t size = pass.size;
  float* gates = pass.gates + step * pass.units();
  float* memory = pass.memory + step * size;
  for_each_vector(0, size, [&](auto at) CAUCE_INLINE_LANES {
    const auto sum = [&](std::size_t gate) CAUCE_INLINE_LANES {
      return hn::Add(at.load(gates + gate * size), at.load(from_state + gate * size));
    };
    const auto keep = [&](std::size_t gate, Floats value) CAUCE_INLINE_LANES {
      at.store(value, gates + gate * size);
      return value;
    };
    const Floats first = keep(0, sigmoid(sum(0)));
    const Floats retain = keep(1, sigmoid(sum(1)));
    if (pass.is_lstm) {
      const Floats cell = hn::MulAdd(retain, at.load(before), hn::Mul(first, keep(2, tanh(sum(2)))));
      at.store(cell, memory);
      at.store(hn::Mul(keep(3, sigmoid(sum(3))), tanh(cell)), output);
    } else {
      const Floats share = at.load(from_state + 2 * size);
      const Floats candidate = keep(2, tanh(hn::MulAdd(first, share, at.load(gates + 2 * size))));
      at.store(share, memory);
      at.store(hn::MulAdd(retain, hn::Sub(at.load(before), candidate), candidate), output);
    }
  });
}

/// `of_state` holds the gradient of the step's output, and is left with what skips the gates to the step
/// before.
void gru_backward(const RecurrentPass& pass, std::size_t step, float* of_state, float* of_gates,
                  float* of_state_sums) {
  const std::size_t size = pass.size;
  const float* gates = pass.gates + step * pass.units();
  for_each_vector(0, size, [&](auto at) CAUCE_INLINE_LANES {
    const Floats reset = at.load(gates);
    const Floats retain = at.load(gates + size);
    const Floats candidate = at.load(gates + 2 * size);
    const Floats gradient = at.load(of_state);
    const Floats of_candidate = through_tanh(hn::NegMulAdd(gradient, retain, gradient), candidate);
    const Floats of_reset = through_sigmoid(hn::Mul(of_candidate, at.load(pass.memory + step * size)), reset);
    const Floats of_retain =
        through_sigmoid(hn::Mul(gradient, hn::Sub(at.load(pass.previous + step * size), candidate)), retain);
    for (float* sums : {of_gates, of_state_sums}) {
      at.store(of_reset, sums);
      at.store(of_retain, sums + size);
    }
    at.store(of_candidate, of_gates + 2 * size);
    at.store(hn::Mul(of_candidate, reset), of_state_sums + 2 * size);
    at.store(hn::Mul(gradient, retain), of_state);
  });
}

void lstm_backward(const RecurrentPass& pass, std::size_t step, const float* cell_before, float* of_state,
                   float* of_cell, float* of_gates) {
  const std::size_t size = pass.size;
  const float* gates = pass.gates + step * pass.units();
  for_each_vector(0, size, [&](auto at) CAUCE_INLINE_LANES {
    const Floats admit = at.load(gates);
    const Floats retain = at.load(gates + size);
    const Floats candidate = at.load(gates + 2 * size);
    const Floats emit = at.load(gates + 3 * size);
    const Floats squashed = tanh(at.load(pass.memory + step * size));
    const Floats gradient =
        hn::Add(at.load(of_cell), through_tanh(hn::Mul(at.load(of_state), emit), squashed));
    at.store(through_sigmoid(hn::Mul(gradient, candidate), admit), of_gates);
    at.store(through_sigmoid(hn::Mul(gradient, at.load(cell_before)), retain), of_gates + size);
    at.store(through_tanh(hn::Mul(gradient, admit), candidate), of_gates + 2 * size);
    at.store(through_sigmoid(hn::Mul(at.load(of_state), squashed), emit), of_gates + 3 * size);
    at.store(hn::Mul(gradient, retain), of_cell);
    at.store(all(0), of_state);
  });
}

/// A gradient fades over a long sequence, and subnormal numbers are very slow on some processors.
void add_and_flush(const float* added, std::span<float> sums) {
  for_each_vector(0, sums.size(), [&](auto at) CAUCE_INLINE_LANES {
    const Floats sum = hn::Add(at.load(sums.data()), at.load(added));
    at.store(hn::IfThenZeroElse(hn::Lt(hn::Abs(sum), all(1e-25)), sum), sums.data());
  });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(step_forward);
HWY_EXPORT(gru_backward);
HWY_EXPORT(lstm_backward);
HWY_EXPORT(add_and_flush);

namespace {

Buffer<float> transposed(const float* cells, std::size_t rows, std::size_t columns) {
  Buffer<float> result{rows * columns};
  detail::transpose(cells, rows, columns, result.data());
  return result;
}

/// What the first sequence carries into the time whose steps start at `first`: its state or, in an LSTM, its
/// cell.
const float* carried_into(const RecurrentPass& pass, std::size_t time, std::size_t first) {
  // At first there is no cell yet, and `previous` holds zeros.
  if (!pass.is_lstm || time == 0) return pass.previous + first * pass.size;
  return pass.memory + (first - pass.batch_sizes[time - 1]) * pass.size;
}

/// The gradients of one side's weights and biases, from those of its sums.
void write_gradients(const RecurrentPass& pass, const float* of_sums, const float* inputs, std::size_t width,
                     float* of_weights, float* of_biases) {
  detail::multiply({pass.units(), pass.steps, width, {of_sums, 1, pass.units()}, inputs, of_weights});
  detail::sum_columns(of_sums, pass.steps, pass.units(), of_biases);
}

}  // namespace

void run_forward(const RecurrentPass& pass, const float* input_biases, const float* state_biases,
                 float* outputs) {
  const std::size_t size = pass.size;
  const std::size_t units = pass.units();
  detail::multiply({pass.steps,
                    pass.input_size,
                    units,
                    {pass.inputs, pass.input_size},
                    transposed(pass.input_weights, units, pass.input_size).data(),
                    pass.gates,
                    {input_biases, 0}});
  const Buffer<float> state_weights = transposed(pass.state_weights, units, size);
  const Buffer<float> from_state{pass.batch_sizes.front() * units};
  std::fill_n(pass.previous, pass.batch_sizes.front() * size, 0.0F);
  for (std::size_t time = 0, first = 0; time < pass.batch_sizes.size(); first += pass.batch_sizes[time++]) {
    const std::size_t rows = pass.batch_sizes[time];
    float* previous = pass.previous + first * size;
    if (time > 0) std::copy_n(outputs + (first - pass.batch_sizes[time - 1]) * size, rows * size, previous);
    detail::multiply(
        {rows, size, units, {previous, size}, state_weights.data(), from_state.data(), {state_biases, 0}});
    const float* before = carried_into(pass, time, first);
    for (std::size_t row = 0; row < rows; ++row) {
      HWY_DYNAMIC_DISPATCH(step_forward)(pass, first + row, &from_state[row * units], before + row * size,
                                         outputs + (first + row) * size);
    }
  }
}

void run_backward(const RecurrentPass& pass, const float* of_outputs, const RecurrentGradients& gradients) {
  const std::size_t size = pass.size;
  const std::size_t units = pass.units();
  std::vector<float> of_state(pass.batch_sizes.front() * size);
  std::vector<float> of_cell(of_state.size());
  // In an LSTM the input's sums and the state's have the same gradient.
  const Buffer<float> of_sums{(pass.is_lstm ? 1 : 2) * pass.steps * units};
  float* const of_gates = of_sums.data();
  float* const of_state_sums = of_sums.end() - pass.steps * units;
  for (std::size_t time = pass.batch_sizes.size(), first = pass.steps; time-- > 0;) {
    const std::size_t rows = pass.batch_sizes[time];
    first -= rows;
    HWY_DYNAMIC_DISPATCH(add_and_flush)(of_outputs + first * size, {of_state.data(), rows * size});
    for (std::size_t row = 0, step = first; row < rows; ++row, ++step) {
      if (pass.is_lstm) {
        HWY_DYNAMIC_DISPATCH(lstm_backward)(pass, step, carried_into(pass, time, first) + row * size,
                                            &of_state[row * size], &of_cell[row * size],
                                            of_gates + step * units);
      } else {
        HWY_DYNAMIC_DISPATCH(gru_backward)(pass, step, &of_state[row * size], of_gates + step * units,
                                           of_state_sums + step * units);
      }
    }
    detail::multiply({rows,
                      units,
                      size,
                      {of_state_sums + first * units, units},
                      pass.state_weights,
                      of_state.data(),
                      {of_state.data(), size}});
  }
  write_gradients(pass, of_gates, pass.inputs, pass.input_size, gradients.input_weights,
                  gradients.input_biases);
  write_gradients(pass, of_state_sums, pass.previous, size, gradients.state_weights, gradients.state_biases);
  if (gradients.inputs != nullptr)
    detail::multiply(
        {pass.steps, units, pass.input_size, {of_gates, units}, pass.input_weights, gradients.inputs});
}

}  // namespace cauce
#endif
