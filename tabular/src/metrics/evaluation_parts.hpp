// What scoring all the rows at once and scoring them in chunks both do.
#pragma once

#include <cauce/tabular/evaluate.hpp>

namespace cauce {

/// The table with the model's target and, if it has that column, the model's weight.
Task task_to_score(const Model& model, const Table& table);

/// Warns of those `labels` that come after the model's own classes.
void warn_of_unseen(const Dictionary& labels, const Model& model, std::string_view target);

}  // namespace cauce
