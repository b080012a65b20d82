// The tables of a benchmark, as bench/tables.py makes them.
#pragma once

#include <cauce/core/step.hpp>

#include "support/harness.hpp"

namespace cauce::bench {

/// The table with new columns over the same cells, so that no run profits from what an earlier one found out.
Table unexamined(const Table& table);

/// The task in the arrays `<part>_x` and `<part>_y`, where the part is "train" or "test".
Task task_of(const Input& input, const std::string& part);

/// The model's scores on the test task.
Quality held_out_quality(const Model& model, const Input& input);

/// Times fitting `step` on the training task.
Work fitting(const Step& step, const Input& input);

/// Times the outputs of the fitted `step` for the test rows.
Work predicting(const Step& step, const Input& input);

}  // namespace cauce::bench
