// One row down many trees.
#pragma once

#include <cauce/core/row_plan.hpp>

#include "trees/compiled_tree.hpp"

namespace cauce::trees {

class RowWalk {
 public:
  RowWalk(std::span<const CompiledTree> trees, const CellRefs& inputs);

  /// Reads the row, and adds `scale` times its leaves' values to `sums`, as `TreeEnsemble::add_to` does.
  void add_to(std::span<double> sums, double scale);
  /// For each node of a tree, whether the last row would go right there.
  std::vector<bool> turns(std::size_t tree) const;

 private:
  void read_row();
  template <bool with_levels>
  void find_leaves();

  std::span<const CompiledTree> trees_;
  CellRefs inputs_;
  std::vector<Slot> slots_;
  bool tests_levels_;
  std::vector<double> cells_;          // For each Slot.
  std::vector<const double*> leaves_;  // For each tree, the values of the row's leaf.
};

}  // namespace cauce::trees
