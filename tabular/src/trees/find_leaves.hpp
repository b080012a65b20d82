// The inference kernels: which leaf each row reaches.
#pragma once

#include "trees/compiled_tree.hpp"

namespace cauce::trees {

constexpr std::size_t scratch_for(std::size_t rows) { return 3 * (rows + 16); }

/// Writes the outcome of each row from `begin` on. `cells[slot][row]` is a row's cell, and `scratch`
/// has `scratch_for(leaves.size())` items.
void find_leaves(const CompiledTree& tree, const double* const* cells, std::size_t begin,
                 std::span<std::uint32_t> leaves, std::uint32_t* scratch);

}  // namespace cauce::trees
