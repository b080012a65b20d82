// What makes a tree safe to predict with.
#pragma once

#include <cauce/tabular/tree.hpp>

namespace cauce::trees {

/// What was expected of the tree and is not so; empty if all is well. Each node has 1 or `sum_count` values.
std::string_view unmet_expectation(const Tree& tree, const Schema& inputs, std::size_t sum_count);

}  // namespace cauce::trees
