// TreeSHAP: how much each column moves one row's value away from a tree's mean.
#pragma once

#include <cauce/tabular/tree.hpp>

namespace cauce::trees {

/// Adds `factor` times each column's Shapley value to `contributions`, and returns `factor` times the tree's
/// mean. A column that is left out follows both sides of its splits, by their training weight. `turns` says
/// at which nodes the row goes right, and `output` is a position among a node's values.
double add_shapley_values(const Tree& tree, const std::vector<bool>& turns, std::size_t output, double factor,
                          std::span<double> contributions);

}  // namespace cauce::trees
