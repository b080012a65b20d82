#include <cauce/core/error.hpp>
#include <cauce/tabular/tree.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "trees/binning.hpp"
#include "trees/tree_checks.hpp"

namespace cauce {
namespace {

/// For each node, the most tests on the way from it to a leaf.
std::vector<std::size_t> heights_of(const std::vector<TreeNode>& nodes) {
  std::vector<std::size_t> heights(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (!nodes[i].is_leaf())
      heights[i] = 1 + std::max(heights.at(nodes[i].left), heights.at(nodes[i].left + 1));
  }
  return heights;
}

std::string threshold_text(double threshold, const Field& field, int decimals) {
  if (field.type == ColumnType::timestamp && std::abs(threshold) < 0x1p62) {
    return Column::of_timestamps(std::vector{static_cast<std::int64_t>(std::floor(threshold))}).text(0);
  }
  return fmt::format("{:.{}f}", threshold, decimals);
}

/// What holds of the rows that go to one side.
std::string condition_text(const Tree& tree, const TreeNode& node, bool left, const Field& field,
                           int decimals) {
  const bool has_missing = node.saw_missing && node.missing_left == left && field.type != ColumnType::one_hot;
  const std::string_view or_missing = has_missing ? " or missing" : "";
  if (node.level_set >= 0) {
    Names levels;
    for (const Code code : tree.level_sets[node.level_set]) levels.push_back(field.levels[code]);
    return fmt::format("{} {} {{{}}}{}", field.name, left ? "in" : "not in", fmt::join(levels, ", "),
                       or_missing);
  }
  if (node.threshold == trees::above_all) return field.name + (left ? " is not missing" : " is missing");
  return fmt::format("{} {} {}{}", field.name, left ? "<=" : "> ",
                     threshold_text(node.threshold, field, decimals), or_missing);
}

std::string leaf_text(std::span<const double> values, const Classes& classes, int decimals) {
  if (values.size() == 1) return fmt::format("value: [{:.{}f}]", values.front(), decimals);
  return "class: " + classes.names()[std::ranges::max_element(values) - values.begin()];
}

}  // namespace

std::size_t Tree::depth() const { return heights_of(nodes).at(0); }

std::string export_text(const Tree& tree, const Signature& signature, const TreeTextOptions& options) {
  if (options.max_depth < 0 || options.decimals < 0 || options.decimals > 17) {
    throw OptionError{"export_text has max_depth {} and decimals {}; expected at least 0, and from 0 to 17",
                      options.max_depth, options.decimals};
  }
  if (const auto unmet = trees::unmet_expectation(tree, signature.inputs, signature.output_count());
      !unmet.empty()) {
    throw DataError{"the tree does not suit the signature; expected {}", unmet};
  }
  struct Branch {
    std::size_t node;
    std::size_t parent;
    int depth;
  };
  std::string text;
  const auto write = [&](int depth, const std::string& line) {
    for (int level = 0; level < depth; ++level) text += "|   ";
    text += "|--- " + line + '\n';
  };
  const std::vector<std::size_t> heights = heights_of(tree.nodes);
  for (std::vector<Branch> pending{{0, 0, 0}}; !pending.empty();) {
    const auto [index, parent_index, depth] = pending.back();
    pending.pop_back();
    if (const TreeNode& parent = tree.nodes[parent_index]; index > 0) {
      const Field& field = signature.inputs[parent.column];
      write(depth - 1, condition_text(tree, parent, index == parent.left, field, options.decimals));
    }
    if (const TreeNode& node = tree.nodes[index]; node.is_leaf()) {
      write(depth, leaf_text(tree.values_of(index), signature.classes, options.decimals));
    } else if (depth > options.max_depth) {
      write(depth, fmt::format("truncated branch of depth {}", heights[index] + 1));
    } else {
      pending.insert(pending.end(), {{node.left + 1, index, depth + 1}, {node.left, index, depth + 1}});
    }
  }
  return text;
}

}  // namespace cauce
