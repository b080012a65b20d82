// One row down many trees.
#pragma once

#include <cauce/core/row_plan.hpp>

#include "trees/compiled_tree.hpp"

namespace cauce::trees {

/// All the trees in one array, where numbers and levels have one test: a row goes right if `operand & mask`
/// is below `key`. The mask and key are those of the Probe that the node names.
struct FlatTrees {
  struct Node {
    std::uint64_t operand;  ///< A threshold's key; the levels that go left; or a leaf's values' address.
    std::uint32_t left;     ///< A leaf leads to itself.
    std::uint32_t probe;    ///< The Slot plus one, or 0 in a leaf.
  };
  struct Probe {
    std::uint64_t mask = 0;
    std::uint64_t key = 0;
  };

  FlatTrees() = default;
  /// It stays empty if a test has more levels than a word has bits.
  FlatTrees(std::span<const CompiledTree> trees, std::span<const std::size_t> level_counts);

  std::vector<Node> nodes;
  std::vector<std::uint32_t> roots;
};

class RowWalk {
 public:
  RowWalk(std::span<const CompiledTree> trees, const FlatTrees& flat, const CellRefs& inputs);

  /// Reads the row, and adds `scale` times its leaves' values to `sums`, as `TreeEnsemble::add_to` does.
  void add_to(std::span<double> sums, double scale);
  /// For each node of a tree, whether the last row would go right there.
  std::vector<bool> turns(std::size_t tree) const;

 private:
  void read_row();
  void walk_flat_trees();
  void walk_compiled_trees();

  std::span<const CompiledTree> trees_;
  const FlatTrees& flat_;
  CellRefs inputs_;
  std::vector<Slot> slots_;
  std::vector<double> cells_;  // For each Slot.
  std::vector<FlatTrees::Probe> probes_;
  std::vector<std::uint32_t> reached_;  // For each tree, the node that the row has come to,
  std::vector<const double*> leaves_;   // and in the end that node's values.
};

}  // namespace cauce::trees
