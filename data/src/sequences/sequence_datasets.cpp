// The datasets whose samples are runs of steps.
#include <cauce/core/error.hpp>
#include <cauce/data/sequence_dataset.hpp>
#include <cauce/data/tensor_dataset.hpp>
#include <cauce/data/window_dataset.hpp>

#include "datasets/finite_floats.hpp"
#include "sequences/step_order.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

// The tensor's rows in that order, without a copy if they are in it already.
at::Tensor reordered(const at::Tensor& tensor, const Rows& rows) {
  return std::ranges::is_sorted(rows) ? tensor : gather_rows(tensor, {.rows = rows});
}

StepOrder order_sequences(const Task& task) {
  const Roles& roles = task.roles();
  const std::string order = !roles.time.empty() || roles.ids.empty() ? roles.time : roles.ids.back();
  if (roles.group.empty() || order.empty() || order == roles.group) {
    throw OptionError{"the task does not name its sequence and order columns; make it with long_form"};
  }
  return order_steps(task, order);
}

void check_window(const WindowOptions& options) {
  constexpr std::size_t most = std::size_t{1} << 40;
  if (options.length < 1 || options.stride < 1 ||
      std::max({options.length, options.horizon, options.stride, options.gap}) > most) {
    throw OptionError{
        "a window's length and stride must be at least 1, and no option above {}; found length {}, "
        "horizon {}, stride {} and gap {}",
        most,
        options.length,
        options.horizon,
        options.stride,
        options.gap};
  }
  if (options.horizon == 0 && options.gap > 0) throw OptionError{"a gap needs a horizon of at least 1"};
  if (options.max_step && !(*options.max_step > 0)) {
    throw OptionError{"max_step must be above 0; found {}", *options.max_step};
  }
}

}  // namespace

Task long_form(const Table& table, const LongForm& columns) {
  if (columns.sequence.empty() || columns.order.empty() || columns.sequence == columns.order) {
    throw OptionError{"a long-form table needs a sequence column and another for the order"};
  }
  return {table,
          {.target = columns.target,
           .weight = columns.weight,
           .group = columns.sequence,
           .ids = {columns.sequence, columns.order},
           .problem = columns.problem}};
}

struct SequenceDataset::SortedSteps {
  const Task& task;
  StepOrder order;
};

SequenceDataset::SequenceDataset(Ragged sequences, at::Tensor targets, const PadOptions& padding)
    : sequences_{std::move(sequences)}, targets_{std::move(targets)}, padding_{padding} {
  if (targets_.y.defined()) detail::prepare_tensors({&targets_.y, 1});
  check();
}

SequenceDataset::SequenceDataset(Ragged sequences, Ragged step_targets, const PadOptions& padding)
    : sequences_{std::move(sequences)}, step_targets_{std::move(step_targets)}, padding_{padding} {
  check();
}

SequenceDataset::SequenceDataset(const Task& steps, const SequenceOptions& options)
    : SequenceDataset{SortedSteps{steps, order_sequences(steps)}, options} {}

SequenceDataset::SequenceDataset(const SortedSteps& sorted, const SequenceOptions& options)
    : sequences_{reordered(finite_floats(sorted.task.features()), sorted.order.rows), sorted.order.lengths},
      targets_{Targets::of(sorted.task, options.classes)},
      padding_{options.padding} {
  const auto& [task, order] = sorted;
  Names constant;
  if (targets_.weight.defined()) constant.push_back(task.roles().weight);
  if (options.step_targets) {
    if (!targets_.y.defined()) throw OptionError{"step_targets is set, but the task has no target"};
    step_targets_.emplace(reordered(std::exchange(targets_.y, {}), order.rows), order.lengths);
  } else if (targets_.y.defined()) {
    constant.push_back(task.roles().target);
  }
  const Rows firsts = first_rows(task, order, constant);
  targets_.y = gather_rows(targets_.y, {.rows = firsts});
  targets_.weight = gather_rows(targets_.weight, {.rows = firsts});
  ids_ = task.role_columns()[task.roles().group].take(firsts);
  check();
}

void SequenceDataset::check() const {
  padding_.validate();
  for (std::size_t row = 0; row < size(); ++row) padding_.kept_length(sequences_.length(row));
  if (targets_.y.defined() && std::cmp_not_equal(targets_.y.size(0), size())) {
    throw DataError{"expected a target for each of the {} sequences; found {}", size(),
                    shape_text(targets_.y)};
  }
  if (step_targets_ && step_targets_->lengths() != sequences_.lengths()) {
    throw DataError{"the step targets must have the same lengths as the sequences"};
  }
}

PadOptions SequenceDataset::target_padding() const {
  PadOptions options = padding_;
  options.value = 0;
  return options;
}

std::vector<std::size_t> SequenceDataset::lengths() const {
  Rows lengths = sequences_.lengths();
  for (std::size_t& length : lengths) length = padding_.kept_length(length);
  return lengths;
}

Example<> SequenceDataset::get(std::size_t row) const {
  return {sequences_[row], step_targets_ ? (*step_targets_)[row] : detail::copy_row(targets_.y, row),
          detail::copy_row(targets_.weight, row)};
}

Example<Padded> SequenceDataset::get_batch(const BatchRequest& request) const {
  return {
      sequences_.pad(request, padding_),
      step_targets_ ? step_targets_->pad(request, target_padding()).values : gather_rows(targets_.y, request),
      gather_rows(targets_.weight, request)};
}

Example<Padded> SequenceDataset::collate(const std::vector<Example<>>& samples) const {
  const auto each = [&](at::Tensor Example<>::* field) {
    std::vector<at::Tensor> tensors;
    tensors.reserve(samples.size());
    for (const Example<>& sample : samples) tensors.push_back(sample.*field);
    return tensors;
  };
  return {
      pad(each(&Example<>::x), padding_),
      step_targets_ ? pad(each(&Example<>::y), target_padding()).values : stack_samples(each(&Example<>::y)),
      stack_samples(each(&Example<>::weight))};
}

DatasetInfo SequenceDataset::info() const {
  return {.thread_safe = true, .classes = classes().names(), .step_targets = step_targets_.has_value()};
}

void SequenceDataset::identify(Fingerprint& fingerprint) const {
  sequences_.identify(fingerprint);
  targets_.identify(fingerprint);
  if (step_targets_) step_targets_->identify(fingerprint);
  fingerprint.add(Value::List{static_cast<int>(padding_.side), padding_.multiple, padding_.max_length,
                              static_cast<int>(padding_.truncate), padding_.pad_to_max, padding_.value});
}

WindowDataset::WindowDataset(at::Tensor series, const WindowOptions& options, at::Tensor targets)
    : options_{options} {
  check_window(options);
  if (options.max_step) throw OptionError{"max_step needs the time of a task; a tensor has none"};
  if (options.horizon == 0 && !targets.defined()) {
    throw OptionError{
        "with a horizon of 0 the series itself is no target, as it is in the input; give targets"};
  }
  if (!targets.defined()) targets = series;
  std::array both{std::move(series), std::move(targets)};
  detail::prepare_tensors(both);
  series_ = both[0];
  targets_.y = both[1];
  slide(Rows{static_cast<std::size_t>(series_.size(0))});
}

WindowDataset::WindowDataset(const Task& task, const WindowOptions& options, const Classes& classes)
    : targets_{Targets::of(task, classes)}, options_{options} {
  check_window(options);
  if (task.roles().time.empty()) throw DataError{"windows need a task with a time role"};
  if (task.features().feature_count() == 0) {
    throw DataError{
        "the task has no features; to forecast from the target's past, add a copy of it as a column"};
  }
  StepOrder order = order_steps(task, task.roles().time, options.max_step);
  series_ = reordered(finite_floats(task.features()), order.rows);
  targets_.y = reordered(targets_.y, order.rows);
  targets_.weight = reordered(targets_.weight, order.rows);
  rows_ = std::move(order.rows);
  slide(order.lengths);
}

void WindowDataset::slide(std::span<const std::size_t> run_lengths) {
  Rows starts;
  std::size_t begin = 0;
  for (const std::size_t length : run_lengths) {
    for (std::size_t start = 0; start + extent() <= length; start += options_.stride)
      starts.push_back(begin + start);
    begin += length;
  }
  if (starts.empty()) {
    throw DataError{"a window takes {} steps, but the longest run has {}", extent(),
                    std::ranges::max(run_lengths)};
  }
  starts_ = std::move(starts);
}

WindowDataset WindowDataset::within(std::span<const std::size_t> rows) const {
  const std::size_t steps = series_.size(0);
  require_rows(rows, steps);
  std::vector<bool> inside(steps);
  for (const std::size_t row : rows) inside[row] = true;
  Rows inside_before(steps + 1);
  for (std::size_t step = 0; step < steps; ++step) {
    inside_before[step + 1] = inside_before[step] + (inside[row_of(step)] ? 1 : 0);
  }
  Rows starts;
  std::ranges::copy_if(starts_, std::back_inserter(starts), [&](std::size_t start) {
    return inside_before[start + extent()] - inside_before[start] == extent();
  });
  WindowDataset part = *this;
  part.starts_ = std::move(starts);
  return part;
}

std::size_t WindowDataset::first_row(std::size_t window) const {
  require_row(window, size());
  return row_of(starts_[window]);
}

Example<> WindowDataset::get(std::size_t window) const {
  const Example<> batch = get_batch({.rows = {&window, 1}});
  const auto only = [](const at::Tensor& tensor) { return tensor.defined() ? tensor[0] : tensor; };
  return {only(batch.x), only(batch.y), only(batch.weight)};
}

Example<> WindowDataset::get_batch(const BatchRequest& request) const {
  require_rows(request.rows, size());
  // From `offset` in each window: `count` steps or, if that is 0, one step with no dimension of its own.
  const auto steps = [&](const at::Tensor& tensor, std::size_t offset, std::size_t count) {
    Rows firsts(request.rows.size());
    for (std::size_t slot = 0; slot < firsts.size(); ++slot)
      firsts[slot] = starts_[request.rows[slot]] + offset;
    return count == 0 ? gather_rows(tensor, request.with_rows(firsts))
                      : gather_runs(tensor, request.with_rows(firsts), count);
  };
  const std::size_t horizon = options_.horizon;
  return {steps(series_, 0, options_.length),
          steps(targets_.y, extent() - std::max<std::size_t>(horizon, 1), horizon),
          steps(targets_.weight, extent() - 1, 0)};
}

void WindowDataset::identify(Fingerprint& fingerprint) const {
  fingerprint.add_tensor(series_).add_items(starts_).add(
      Rows{options_.length, options_.horizon, options_.gap});
  targets_.identify(fingerprint);
}

}  // namespace cauce
