// The inference kernels: which leaf each row reaches.
#pragma once

#include "trees/compiled_tree.hpp"

namespace cauce::trees {

/// A row on its way down a tree.
struct Walker {
  std::uint32_t row;
  std::uint32_t node;
};

/// Writes the node that each row from `begin` on reaches. `cells[slot][row]` is a row's cell, and `scratch`
/// is as long as `leaves`.
void find_leaves(const CompiledTree& tree, const double* const* cells, std::size_t begin,
                 std::span<std::uint32_t> leaves, Walker* scratch);

}  // namespace cauce::trees
