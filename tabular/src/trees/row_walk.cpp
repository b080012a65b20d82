#include "trees/row_walk.hpp"

#include <array>

namespace cauce::trees {

RowWalk::RowWalk(std::span<const CompiledTree> trees, const CellRefs& inputs)
    : trees_{trees},
      inputs_{inputs},
      slots_{slots_read(trees, inputs.size())},
      tests_levels_{std::ranges::any_of(trees, &CompiledTree::tests_levels)},
      cells_(2 * inputs.size() + 1),
      leaves_(trees.size()) {}

void RowWalk::read_row() {
  for (const Slot slot : slots_) {
    const CellRef& cell = inputs_[slot / 2];
    cells_[slot] = cell.number != nullptr ? number_cell(*cell.number, slot % 2 == 1)
                                          : level_cell(*cell.code, cell.field->levels.size());
  }
}

/// Several trees advance together with no branch between them, so that their loads overlap.
template <bool with_levels>
void RowWalk::find_leaves() {
  constexpr std::size_t most_together = 20;
  const double* const cells = cells_.data();
  for (std::size_t first = 0; first < trees_.size(); first += most_together) {
    const std::span together = trees_.subspan(first, std::min(most_together, trees_.size() - first));
    std::array<std::uint32_t, most_together> nodes{};
    for (std::uint32_t moved = 1; moved != 0;) {
      moved = 0;
      for (std::size_t i = 0; i < together.size(); ++i) {
        const Fork& fork = together[i].forks[nodes[i]];
        const std::uint32_t next = fork.left + goes_right<with_levels>(together[i], fork, cells[fork.slot]);
        moved |= std::exchange(nodes[i], next) ^ next;
      }
    }
    for (std::size_t i = 0; const CompiledTree& tree : together) {
      leaves_[first + i] =
          &tree.outcomes[static_cast<std::uint32_t>(tree.forks[nodes[i]].operand) * tree.width];
      ++i;
    }
  }
}

void RowWalk::add_to(std::span<double> sums, double scale) {
  read_row();
  tests_levels_ ? find_leaves<true>() : find_leaves<false>();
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
