#include "trees/compiled_tree.hpp"

#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <bit>
#include <queue>

namespace cauce::trees {
namespace {

constexpr std::size_t word_bits = 64;

/// The cells that go left, ascending.
std::vector<std::uint64_t> left_cells(const Tree& tree, const TreeNode& node) {
  std::vector<std::uint64_t> cells(node.missing_left ? 1 : 0);
  for (const Code code : tree.level_sets[node.level_set]) cells.push_back(code + 1);
  return cells;
}

Fork level_fork(const Tree& tree, const TreeNode& node, std::size_t levels, CompiledTree& compiled) {
  constexpr std::size_t always_affordable_words = 8;
  std::vector<std::uint64_t> cells = left_cells(tree, node);
  const std::size_t words = block_count(levels + 2, word_bits);
  if (words > std::max(always_affordable_words, cells.size())) {
    compiled.left_levels.push_back(std::move(cells));
    return Fork{compiled.left_levels.size() - 1, node.left, 2 * node.column, Test::unlisted};
  }
  std::vector<std::uint64_t>& bits = compiled.right_levels;
  const std::size_t first = bits.size();
  bits.resize(first + words, ~std::uint64_t{0});
  for (const std::uint64_t cell : cells)
    bits[first + cell / word_bits] ^= std::uint64_t{1} << cell % word_bits;
  return Fork{first * word_bits, node.left, 2 * node.column, Test::in_bits};
}

/// The position of a leaf's values among the outcomes. `pure` has that of each class's pure leaves, once
/// known.
std::uint32_t outcome_of(std::span<const double> values, std::vector<std::optional<std::uint32_t>>& pure,
                         std::vector<double>& outcomes) {
  const auto next = static_cast<std::uint32_t>(outcomes.size() / values.size());
  const std::size_t certain = std::ranges::find(values, 1.0) - values.begin();
  if (certain < values.size() && std::ranges::count(values, 0.0) + 1 == std::ssize(values)) {
    if (pure[certain]) return *pure[certain];
    pure[certain] = next;
  }
  for (const double value : values) outcomes.push_back(value);
  return next;
}

void add_forks(const Tree& tree, const Schema& inputs, CompiledTree& compiled) {
  constexpr auto not_a_number = std::bit_cast<std::uint64_t>(missing_number);
  std::vector<std::optional<std::uint32_t>> pure(compiled.width);
  std::vector<Fork>& forks = compiled.forks;
  forks.reserve(tree.nodes.size());
  std::vector<char> is_read(2 * inputs.size());
  for (const TreeNode& node : tree.nodes) {
    if (node.is_leaf()) {
      const Slot any_slot = forks.empty() ? 0 : forks.front().slot;
      const auto self = static_cast<std::uint32_t>(forks.size());
      const std::uint32_t outcome = outcome_of(tree.values_of(self), pure, compiled.outcomes);
      forks.push_back(Fork{not_a_number | outcome, self, any_slot, Test::above});
      continue;
    }
    const Slot slot = 2 * node.column + (node.missing_left ? 1 : 0);
    forks.push_back(node.level_set < 0
                        ? Fork{std::bit_cast<std::uint64_t>(node.threshold), node.left, slot, Test::above}
                        : level_fork(tree, node, inputs[node.column].levels.size(), compiled));
    if (std::exchange(is_read[forks.back().slot], 1) == 0) compiled.slots.push_back(forks.back().slot);
  }
}

/// The splits of the crown: those that most training rows passed.
std::vector<std::uint32_t> crown_of(const Tree& tree, const Schema& inputs) {
  std::vector<std::uint32_t> crown;
  std::priority_queue<std::pair<std::uint32_t, std::uint32_t>> candidates;
  const auto offer = [&](std::uint32_t index) {
    const TreeNode& node = tree.nodes[index];
    if (!node.is_leaf() && inputs[node.column].levels.size() + 2 <= word_bits)
      candidates.emplace(node.rows, index);
  };
  for (offer(0); !candidates.empty() && crown.size() + 1 < word_bits;) {
    const std::uint32_t left = tree.nodes[crown.emplace_back(candidates.top().second)].left;
    candidates.pop();
    offer(left);
    offer(left + 1);
  }
  return crown;
}

/// Adds the tests and exits at and below a node. It recurses no deeper than the crown, which is sorted.
void add_crown(std::span<const std::uint32_t> crown, std::uint32_t index, CompiledTree& compiled) {
  const Fork& fork = compiled.forks[index];
  if (!std::ranges::binary_search(crown, index)) {
    return compiled.exits.push_back(compiled.is_all_crown ? static_cast<std::uint32_t>(fork.operand) : index);
  }
  const std::uint64_t first_exit = std::uint64_t{1} << compiled.exits.size();
  add_crown(crown, fork.left, compiled);
  const std::uint64_t on_left = (std::uint64_t{1} << compiled.exits.size()) - first_exit;
  add_crown(crown, fork.left + 1, compiled);
  if (fork.test == Test::above) {
    compiled.number_vetoes.push_back({fork.operand, on_left, fork.slot});
  } else {
    compiled.level_vetoes.push_back({compiled.right_levels[fork.operand / word_bits], on_left, fork.slot});
  }
}

}  // namespace

CompiledTree::CompiledTree(const Tree& tree, const Schema& inputs) : width{tree.values_of(0).size()} {
  add_forks(tree, inputs, *this);
  outcomes.shrink_to_fit();
  std::vector<std::uint32_t> crown = crown_of(tree, inputs);
  std::ranges::sort(crown);
  is_all_crown = crown.size() + 1 == tree.leaf_count();
  add_crown(crown, 0, *this);
}

std::vector<Slot> slots_read(std::span<const CompiledTree> compiled, std::size_t columns) {
  std::vector<Slot> slots;
  std::vector<char> is_read(2 * columns);
  for (const CompiledTree& tree : compiled) {
    for (const Slot slot : tree.slots) {
      if (std::exchange(is_read[slot], 1) == 0) slots.push_back(slot);
    }
  }
  return slots;
}

}  // namespace cauce::trees
