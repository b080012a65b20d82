#include "trees/find_leaves.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/find_leaves.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace {

constexpr std::size_t vectors_per_tile = 8;
constexpr std::size_t rows_per_tile = vectors_per_tile * lanes;

void test_tile(const CompiledTree& tree, const double* const* cells, std::size_t begin,
               std::uint32_t* leaves) {
  const Doubles d;
  const hn::RebindToUnsigned<Doubles> words;
  hn::Vec<decltype(words)> vetoed[vectors_per_tile];
  for (auto& vector : vetoed) vector = hn::Zero(words);

  for (const Veto& veto : tree.number_vetoes) {
    const double* const first = cells[veto.slot] + begin;
    const auto threshold = hn::BitCast(d, hn::Set(words, veto.operand));
    const auto on_left = hn::Set(words, veto.leaves);
    for (std::size_t v = 0; v < vectors_per_tile; ++v) {
      const auto goes_right = hn::RebindMask(words, hn::Gt(hn::LoadU(d, first + v * lanes), threshold));
      vetoed[v] = hn::IfThenElse(goes_right, hn::Or(vetoed[v], on_left), vetoed[v]);
    }
  }
  for (const Veto& veto : tree.level_vetoes) {
    const double* const first = cells[veto.slot] + begin;
    const auto right_levels = hn::Set(words, veto.operand);
    const auto on_left = hn::Set(words, veto.leaves);
    for (std::size_t v = 0; v < vectors_per_tile; ++v) {
      const auto levels = hn::BitCast(words, hn::LoadU(d, first + v * lanes));
      const auto goes_right = hn::TestBit(hn::Shr(right_levels, levels), hn::Set(words, 1));
      vetoed[v] = hn::IfThenElse(goes_right, hn::Or(vetoed[v], on_left), vetoed[v]);
    }
  }

  HWY_ALIGN std::uint64_t bits[rows_per_tile];
  for (std::size_t v = 0; v < vectors_per_tile; ++v) hn::Store(hn::Not(vetoed[v]), words, bits + v * lanes);
  const std::uint32_t* const nodes = tree.leaves.data();
  for (std::size_t i = 0; i < rows_per_tile; ++i)
    leaves[i] = nodes[hwy::Num0BitsBelowLS1Bit_Nonzero64(bits[i])];
}

template <bool with_levels>
HWY_INLINE std::uint32_t goes_right(const CompiledTree& tree, const Fork& fork, double cell) {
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

/// Moves all rows down a level at a time, so that their cache misses overlap.
template <bool with_levels>
void walk(const CompiledTree& tree, const double* const* cells, std::size_t begin,
          std::span<std::uint32_t> leaves, Walker* walkers) {
  const Fork* const forks = tree.forks.data();
  for (std::uint32_t row = 0; row < leaves.size(); ++row) walkers[row] = {row, 0};
  for (std::size_t walking = leaves.size(); walking > 0;) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < walking; ++i) {
      const auto [row, node] = walkers[i];
      const Fork fork = forks[node];
      leaves[row] = node;
      walkers[kept] = {row, fork.left + goes_right<with_levels>(tree, fork, cells[fork.slot][begin + row])};
      kept += fork.left != node ? 1 : 0;
    }
    walking = kept;
  }
}

}  // namespace

void leaves_of(const CompiledTree& tree, const double* const* cells, std::size_t begin,
               std::span<std::uint32_t> leaves, Walker* scratch) {
  if (tree.slots.empty()) return std::fill(leaves.begin(), leaves.end(), 0);
  for (; !tree.leaves.empty() && leaves.size() >= rows_per_tile; begin += rows_per_tile) {
    test_tile(tree, cells, begin, leaves.data());
    leaves = leaves.subspan(rows_per_tile);
  }
  if (tree.right_levels.empty() && tree.left_levels.empty()) {
    walk<false>(tree, cells, begin, leaves, scratch);
  } else {
    walk<true>(tree, cells, begin, leaves, scratch);
  }
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(leaves_of);

void find_leaves(const CompiledTree& tree, const double* const* cells, std::size_t begin,
                 std::span<std::uint32_t> leaves, Walker* scratch) {
  HWY_DYNAMIC_DISPATCH(leaves_of)(tree, cells, begin, leaves, scratch);
}

}  // namespace cauce::trees
#endif
