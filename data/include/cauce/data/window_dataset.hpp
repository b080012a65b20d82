/// Sliding windows over a series, each with the steps to forecast from it.
///
///     const Task sales{table, {.target = "sold", .group = "shop", .time = "day"}};
///     const auto [past, future] = train_test_split(sales, {.by = SplitBy::time});
///     const WindowDataset training{past, {.length = 28, .horizon = 7}};
#pragma once

#include <cauce/data/example.hpp>

namespace cauce {

/// The shape of the windows, in steps.
struct WindowOptions {
  std::size_t length = 1;   ///< The steps in the input.
  std::size_t horizon = 1;  ///< The steps in the target. With 0, the target is that of the input's last step.
  std::size_t stride = 1;   ///< From one window's start to the next one's.
  std::size_t gap = 0;      ///< The steps between input and target.
  /// For a task: no window spans a longer jump in time than this. Timestamps count in microseconds.
  std::optional<double> max_step = {};
};

/// A batch's `x` is windows x length x features. Its `y` is windows x horizon, then the dimensions of a
/// target; a horizon of 0 leaves that dimension out. Windows are gathered when asked for, so they take no
/// memory.
class WindowDataset {
 public:
  /// Windows over the first dimension of `series`. With no `targets`, it forecasts the series itself.
  WindowDataset(at::Tensor series, const WindowOptions& options, at::Tensor targets = {});
  /// Windows over a task's rows in the order of its time, never across two groups. A window has the weight of
  /// its last target. Throws DataError if the task has no time, or a group has a time twice.
  WindowDataset(const Task& task, const WindowOptions& options, const Classes& classes = {});

  /// The windows that lie wholly, from input to target, in these rows of the series or task: one side of any
  /// split. Two sides that share no row then share no step.
  WindowDataset within(std::span<const std::size_t> rows) const;
  /// The row of the series or task at which a window starts.
  std::size_t first_row(std::size_t window) const;
  /// The labels that class codes stand for.
  const Classes& classes() const { return targets_.classes; }

  /// The methods of a Dataset.
  std::size_t size() const { return starts_.size(); }
  Example<> get(std::size_t window) const;
  Example<> get_batch(const BatchRequest& request) const;
  DatasetInfo info() const { return {.thread_safe = true, .classes = classes().names()}; }
  void identify(Fingerprint& fingerprint) const;

 private:
  std::size_t extent() const { return options_.length + options_.gap + options_.horizon; }
  std::size_t row_of(std::size_t step) const { return rows_.empty() ? step : rows_[step]; }
  void slide(std::span<const std::size_t> run_lengths);

  at::Tensor series_;
  Targets targets_;
  WindowOptions options_;
  Array<std::size_t> rows_;    // For each step, the task's row.
  Array<std::size_t> starts_;  // For each window, its first step.
};

}  // namespace cauce
