#include "trees/compiled_tree.hpp"

#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <bit>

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

void add_forks(const Tree& tree, const Schema& inputs, CompiledTree& compiled) {
  constexpr auto never = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  std::vector<Fork>& forks = compiled.forks;
  forks.reserve(tree.nodes.size());
  std::vector<char> is_read(2 * inputs.size());
  for (const TreeNode& node : tree.nodes) {
    if (node.is_leaf()) {
      const Slot any_slot = forks.empty() ? 0 : forks.front().slot;
      forks.push_back(Fork{never, static_cast<std::uint32_t>(forks.size()), any_slot, Test::above});
      continue;
    }
    const Slot slot = 2 * node.column + (node.missing_left ? 1 : 0);
    forks.push_back(node.level_set < 0
                        ? Fork{std::bit_cast<std::uint64_t>(node.threshold), node.left, slot, Test::above}
                        : level_fork(tree, node, inputs[node.column].levels.size(), compiled));
    if (std::exchange(is_read[forks.back().slot], 1) == 0) compiled.slots.push_back(forks.back().slot);
  }
}

void add_vetoes(const Tree& tree, CompiledTree& compiled) {
  const std::vector<TreeNode>& nodes = tree.nodes;
  std::vector<std::size_t> leaves_under(nodes.size(), 1);
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (!nodes[i].is_leaf()) leaves_under[i] = leaves_under[nodes[i].left] + leaves_under[nodes[i].left + 1];
  }
  compiled.leaves.resize(leaves_under.front());
  std::vector<std::size_t> first_leaf(nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_leaf()) {
      compiled.leaves[first_leaf[i]] = i;
      continue;
    }
    const Fork& fork = compiled.forks[i];
    first_leaf[fork.left] = first_leaf[i];
    first_leaf[fork.left + 1] = first_leaf[i] + leaves_under[fork.left];
    const std::uint64_t on_left = ((std::uint64_t{1} << leaves_under[fork.left]) - 1) << first_leaf[i];
    if (fork.test == Test::above) {
      compiled.number_vetoes.push_back({fork.operand, on_left, fork.slot});
    } else {
      compiled.level_vetoes.push_back({compiled.right_levels[fork.operand / word_bits], on_left, fork.slot});
    }
  }
}

}  // namespace

CompiledTree::CompiledTree(const Tree& tree, const Schema& inputs) {
  add_forks(tree, inputs, *this);
  const auto fits_a_word = [&](Slot slot) { return inputs[slot / 2].levels.size() + 2 <= word_bits; };
  if (tree.leaf_count() <= word_bits && std::ranges::all_of(slots, fits_a_word)) add_vetoes(tree, *this);
}

}  // namespace cauce::trees
