// Putting a task's rows in order of group and then of time.
#pragma once

#include <cauce/core/task.hpp>

namespace cauce {

/// A task's rows as runs of steps.
struct StepOrder {
  Rows rows;     ///< Run after run.
  Rows lengths;  ///< The steps in each run.
};

/// One run for each group, or a single one, cut wherever `order` jumps by more than `max_step`. Throws
/// DataError if that column is text, or repeats a value within a group.
StepOrder order_steps(const Task& task, const std::string& order, std::optional<double> max_step = {});

/// The first row of each run. Throws DataError if the rows of a run differ in one of the named columns.
Rows first_rows(const Task& task, const StepOrder& order, const Names& constant_columns);

}  // namespace cauce
