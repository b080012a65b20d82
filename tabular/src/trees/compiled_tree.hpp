// A tree in the form that predicts fastest.
#pragma once

#include <cauce/tabular/tree.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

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

  bool tests_levels() const { return !right_levels.empty() || !left_levels.empty(); }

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

/// The slots that any of the trees reads, each once.
std::vector<Slot> slots_read(std::span<const CompiledTree> compiled, std::size_t columns);

/// A level as its Slot reads. `known` is the number of the column's levels in training.
inline double level_cell(Code code, std::size_t known) {
  return std::bit_cast<double>(std::int64_t{std::min(code, static_cast<Code>(known))} + 1);
}

/// A number as its Slot reads.
inline double number_cell(double number, bool missing_left) {
  return std::isnan(number) ? (missing_left ? -1 : 1) * std::numeric_limits<double>::infinity() : number;
}

/// 1 if a cell goes right at a fork, and otherwise 0.
template <bool with_levels>
[[gnu::always_inline]] inline std::uint32_t goes_right(const CompiledTree& tree, const Fork& fork,
                                                       double cell) {
  const std::uint32_t is_above = cell > std::bit_cast<double>(fork.operand) ? 1 : 0;
  if constexpr (!with_levels) return is_above;
  const auto level = std::bit_cast<std::uint64_t>(cell);
  if (fork.test == Test::unlisted) [[unlikely]] {
    return std::ranges::binary_search(tree.left_levels[fork.operand], level) ? 0 : 1;
  }
  if (tree.right_levels.empty()) return is_above;
  // Both answers are worked out, since a branch between them could not be predicted.
  const auto reads_bits = static_cast<std::uint64_t>(fork.test);
  const std::uint64_t bit = (fork.operand + level) * reads_bits;
  return ((tree.right_levels[bit / 64] >> bit % 64) & reads_bits) | (is_above & ~reads_bits);
}

}  // namespace cauce::trees
