// The rows that a network holds out of its own training, to know when to stop.
#pragma once

#include <cauce/tabular/split.hpp>

namespace cauce {

/// Splits the task as its roles ask. If `share` is none or, with a warning, if the task is too small for
/// held-out rows to tell anything, all rows are for training.
Fold hold_out(const Task& task, std::optional<double> share, SplitBy by, Seed seed,
              std::string_view step_name);

}  // namespace cauce
