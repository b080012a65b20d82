#include "trees/tree_checks.hpp"

#include <algorithm>
#include <cmath>

#include "trees/binning.hpp"

namespace cauce::trees {
namespace {

/// Whether each node but the root is the child of one node, which comes before it.
bool is_one_tree(const std::vector<TreeNode>& nodes) {
  std::vector<char> has_parent(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i > 0 && has_parent[i] == 0) return false;
    if (nodes[i].is_leaf()) continue;
    const std::size_t left = nodes[i].left;
    if (left <= i || left + 1 >= nodes.size() || has_parent[left] + has_parent[left + 1] > 0) return false;
    has_parent[left] = has_parent[left + 1] = 1;
  }
  return !nodes.empty();
}

bool suits_its_column(const Tree& tree, const TreeNode& node, const Field& field) {
  if (!has_levels(field.type)) return node.level_set < 0;
  if (node.level_set < 0 || std::cmp_greater_equal(node.level_set, tree.level_sets.size())) return false;
  const std::vector<Code>& codes = tree.level_sets[node.level_set];
  return codes.empty() || (codes.front() >= 0 && std::cmp_less(codes.back(), field.levels.size()) &&
                           std::ranges::adjacent_find(codes, std::greater_equal{}) == codes.end());
}

}  // namespace

std::string_view unmet_expectation(const Tree& tree, const Schema& inputs, std::size_t sum_count) {
  const std::size_t count = tree.nodes.size();
  if (!is_one_tree(tree.nodes)) return "nodes that form one tree, with each child after its parent";
  if (sum_count == 0 || (tree.values.size() != count && tree.values.size() != count * sum_count)) {
    return "one value a node, or one for each output";
  }
  if (!std::ranges::all_of(tree.values, [](double value) { return std::isfinite(value); })) {
    return "finite values";
  }
  for (const TreeNode& node : tree.nodes) {
    if (!std::isfinite(node.threshold) || !std::isfinite(node.weight) || !std::isfinite(node.gain)) {
      return "finite thresholds, weights and gains";
    }
    if (node.is_leaf()) continue;
    if (node.column >= inputs.size()) return "splits on the input columns";
    if (!suits_its_column(tree, node, inputs[node.column])) {
      return "thresholds for numbers, and ascending known levels for categories";
    }
  }
  return {};
}

}  // namespace cauce::trees
