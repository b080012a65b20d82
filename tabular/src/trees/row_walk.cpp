#include "trees/row_walk.hpp"

namespace cauce::trees {
namespace {

constexpr std::size_t word_bits = 64;

/// An integer that sorts as the number does.
std::uint64_t key_of(double number) {
  const auto bits = std::bit_cast<std::int64_t>(number + 0.0);  // The sum makes the two zeros one.
  return bits ^ ((bits >> 63) | std::numeric_limits<std::int64_t>::min());
}

const double* values_at(const CompiledTree& tree, const Fork& leaf) {
  return &tree.outcomes[static_cast<std::uint32_t>(leaf.operand) * tree.width];
}

/// Replaces each tree's node by `next(tree, node)` until none moves. Several trees advance together with no
/// branch between them, so that their loads overlap.
template <class Next>
void descend(std::span<std::uint32_t> reached, Next next) {
  constexpr std::size_t together = 50;
  for (std::size_t first = 0; first < reached.size(); first += together) {
    const std::size_t last = std::min(first + together, reached.size());
    for (std::uint32_t moved = 1; moved != 0;) {
      moved = 0;
      for (std::size_t tree = first; tree < last; ++tree) {
        const std::uint32_t node = reached[tree];
        moved |= node ^ (reached[tree] = next(tree, node));
      }
    }
  }
}

}  // namespace

FlatTrees::FlatTrees(std::span<const CompiledTree> trees, std::span<const std::size_t> level_counts) {
  const auto is_wide = [&](Slot slot) { return level_counts[slot / 2] + 2 > word_bits; };
  if (std::ranges::any_of(slots_read(trees, level_counts.size()), is_wide)) return;
  for (const CompiledTree& tree : trees) {
    const std::uint32_t root = roots.emplace_back(nodes.size());
    for (const Fork& fork : tree.forks) {
      const std::uint32_t left = root + fork.left;
      if (left == nodes.size()) {
        nodes.push_back({std::bit_cast<std::uint64_t>(values_at(tree, fork)), left, 0});
      } else if (fork.test == Test::above) {
        nodes.push_back({key_of(std::bit_cast<double>(fork.operand)), left, fork.slot + 1U});
      } else {
        nodes.push_back({~tree.right_levels[fork.operand / word_bits], left, fork.slot + 1U});
      }
    }
  }
}

RowWalk::RowWalk(std::span<const CompiledTree> trees, const FlatTrees& flat, const CellRefs& inputs)
    : trees_{trees},
      flat_{flat},
      inputs_{inputs},
      slots_{slots_read(trees, inputs.size())},
      cells_(2 * inputs.size() + 1),
      probes_(cells_.size()),
      reached_(trees.size()),
      leaves_(trees.size()) {}

void RowWalk::read_row() {
  for (const Slot slot : slots_) {
    const CellRef& cell = inputs_[slot / 2];
    if (cell.number != nullptr) {
      cells_[slot] = number_cell(*cell.number, slot % 2 == 1);
      probes_[slot + 1] = {~std::uint64_t{0}, key_of(cells_[slot])};
    } else {
      cells_[slot] = level_cell(*cell.code, cell.field->levels.size());
      probes_[slot + 1] = {std::uint64_t{1} << std::bit_cast<std::uint64_t>(cells_[slot]) % word_bits, 1};
    }
  }
}

void RowWalk::walk_flat_trees() {
  const FlatTrees::Node* const nodes = flat_.nodes.data();
  std::ranges::copy(flat_.roots, reached_.begin());
  descend(reached_, [nodes, probes = probes_.data()](std::size_t /*tree*/, std::uint32_t node) {
    const auto& [operand, left, probe] = nodes[node];
    return left + ((operand & probes[probe].mask) < probes[probe].key ? 1 : 0);
  });
  for (std::size_t tree = 0; tree < leaves_.size(); ++tree)
    leaves_[tree] = std::bit_cast<const double*>(nodes[reached_[tree]].operand);
}

void RowWalk::walk_compiled_trees() {
  std::ranges::fill(reached_, 0);
  descend(reached_, [trees = trees_, cells = cells_.data()](std::size_t tree, std::uint32_t node) {
    const Fork& fork = trees[tree].forks[node];
    return fork.left + goes_right<true>(trees[tree], fork, cells[fork.slot]);
  });
  for (std::size_t tree = 0; tree < leaves_.size(); ++tree)
    leaves_[tree] = values_at(trees_[tree], trees_[tree].forks[reached_[tree]]);
}

void RowWalk::add_to(std::span<double> sums, double scale) {
  read_row();
  flat_.nodes.empty() ? walk_compiled_trees() : walk_flat_trees();
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const bool take_turns = trees_[0].width == 1;
    double sum = sums[k];
    for (std::size_t i = take_turns ? k : 0; i < leaves_.size(); i += take_turns ? sums.size() : 1)
      sum += scale * leaves_[i][take_turns ? 0 : k];
    sums[k] = sum;
  }
}

std::vector<bool> RowWalk::turns(std::size_t tree) const {
  std::vector<bool> are_right;
  for (const Fork& fork : trees_[tree].forks)
    are_right.push_back(goes_right<true>(trees_[tree], fork, cells_[fork.slot]) != 0);
  return are_right;
}

}  // namespace cauce::trees
