// A tree in the form that predicts fastest.
#pragma once

#include <cauce/tabular/tree.hpp>

namespace cauce::trees {

/// A column as the tests read it: twice its position, plus one if missing numbers go left.
///
/// A missing number reads as the infinity on its side, so one comparison decides. A level reads as the bits
/// of an integer: 0 if missing, then each known level, then one more for all new levels.
using Slot = std::uint32_t;

/// How a fork's `operand` tells whether a cell goes right.
enum class Test : std::uint32_t {
  above,     ///< It is the bits of a threshold.
  in_bits,   ///< It is where the levels' bits start in `right_levels`.
  unlisted,  ///< It is the position in `left_levels` of a list, where bits would take too much room.
};

/// A node for walking. A leaf leads to itself: its operand is a NaN, whose low half is the leaf's outcome.
struct Fork {
  std::uint64_t operand;
  std::uint32_t left;
  Slot slot : 30;
  Test test : 2;
};

/// A test that rules out the exits on its left when a cell goes right.
struct Veto {
  std::uint64_t operand;  ///< The bits of a threshold, or a bit for each level that goes right.
  std::uint64_t exits;
  Slot slot;
};

struct CompiledTree {
  CompiledTree() = default;
  CompiledTree(const Tree& tree, const Schema& inputs);

  std::vector<Slot> slots;  ///< Those that it reads.
  std::vector<Fork> forks;  ///< One for each node.
  std::size_t width = 0;
  /// `width` values each. Pure leaves share theirs, so that most rows read them from the first cache.
  std::vector<double> outcomes;
  std::vector<std::uint64_t> right_levels;
  std::vector<std::vector<std::uint64_t>> left_levels;

  // The crown, where most rows pass, is cheaper to test whole on many rows at once than to walk. It has up to
  // 64 exits, and a row takes the first that no test rules out.
  std::vector<std::uint32_t> exits;  ///< From left to right: nodes to walk on from, or else outcomes.
  bool is_all_crown = false;         ///< The exits are outcomes.
  std::vector<Veto> number_vetoes;
  std::vector<Veto> level_vetoes;
};

}  // namespace cauce::trees
