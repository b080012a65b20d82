// Dealing whole groups into folds so that each fold gets its share of each class.
#pragma once

#include <cauce/core/task.hpp>

namespace cauce {

/// For each group, its fold. The most lopsided groups are placed first, and of equals the earlier in `order`.
std::vector<std::size_t> balance_classes(const Array<Code>& groups, const Labels& labels, Rows order,
                                         std::size_t n_splits);

}  // namespace cauce
