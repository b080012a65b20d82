#include "trees/growth.hpp"

namespace cauce::trees {

std::span<const std::uint32_t> ColumnDraw::first(const NodeRandom& node, std::size_t count) {
  random_ = node.for_columns();
  if (count == order_.size()) {
    // The order then only breaks ties, so neighbours stay together, as they are in memory.
    const std::size_t start = random_.below(count);
    std::iota(order_.begin() + start, order_.end(), 0U);
    std::iota(order_.begin(), order_.begin() + start, static_cast<std::uint32_t>(count - start));
    if (random_.below(2) == 1) std::ranges::reverse(order_);
    drawn_ = count;
  } else {
    std::iota(order_.begin(), order_.end(), 0U);
    for (drawn_ = 0; drawn_ < count;) another();
  }
  return std::span{order_}.first(count);
}

std::span<const std::uint32_t> ColumnDraw::another() {
  if (drawn_ == order_.size()) return {};
  std::swap(order_[drawn_], order_[drawn_ + random_.below(order_.size() - drawn_)]);
  return {&order_[drawn_++], 1};
}

std::int32_t add_level_set(Tree& tree, std::vector<Code> levels) {
  tree.level_sets.push_back(std::move(levels));
  return static_cast<std::int32_t>(tree.level_sets.size() - 1);
}

Tree tidied(const Tree& draft) {
  // The order is found first, so that the tree takes no more memory than it needs.
  std::vector<std::uint32_t> sources{0};
  std::vector<std::uint32_t> lefts(draft.nodes.size());
  for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
    const std::uint32_t source = pending.back();
    pending.pop_back();
    const std::uint32_t left = draft.nodes[source].left;
    if (left == 0) continue;
    lefts[source] = static_cast<std::uint32_t>(sources.size());
    for (const std::uint32_t side : {0, 1}) {
      sources.push_back(left + side);
      pending.push_back(left + 1 - side);
    }
  }

  const std::size_t width = draft.values_of(0).size();
  Tree tree{.values = std::vector<double>(sources.size() * width)};
  tree.nodes.reserve(sources.size());
  for (const std::uint32_t source : sources) {
    for (std::size_t k = 0; k < width; ++k) {
      tree.values[tree.nodes.size() * width + k] = draft.values[source * width + k];
    }
    TreeNode& node = tree.nodes.emplace_back(draft.nodes[source]);
    if (node.is_leaf()) {
      node = {.weight = node.weight, .rows = node.rows};
      continue;
    }
    if (!node.saw_missing)
      node.missing_left = draft.nodes[node.left].weight > draft.nodes[node.left + 1].weight;
    if (node.level_set >= 0) node.level_set = add_level_set(tree, draft.level_sets[node.level_set]);
    node.left = lefts[source];
  }
  return tree;
}

}  // namespace cauce::trees
