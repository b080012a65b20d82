#include "trees/find_leaves.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/find_leaves.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace {

constexpr std::size_t vectors_per_tile = 8;
constexpr std::size_t rows_per_tile = vectors_per_tile * lanes;

void test_crown(const CompiledTree& tree, const double* const* cells, std::size_t begin,
                std::uint32_t* taken) {
  const Doubles d;
  const hn::RebindToUnsigned<Doubles> words;
  hn::Vec<decltype(words)> vetoed[vectors_per_tile];
  for (auto& vector : vetoed) vector = hn::Zero(words);

  for (const Veto& veto : tree.number_vetoes) {
    const double* const first = cells[veto.slot] + begin;
    const auto threshold = hn::BitCast(d, hn::Set(words, veto.operand));
    const auto on_left = hn::Set(words, veto.exits);
    for (std::size_t v = 0; v < vectors_per_tile; ++v) {
      const auto goes_right = hn::RebindMask(words, hn::Gt(hn::LoadU(d, first + v * lanes), threshold));
      vetoed[v] = hn::IfThenElse(goes_right, hn::Or(vetoed[v], on_left), vetoed[v]);
    }
  }
  for (const Veto& veto : tree.level_vetoes) {
    const double* const first = cells[veto.slot] + begin;
    const auto right_levels = hn::Set(words, veto.operand);
    const auto on_left = hn::Set(words, veto.exits);
    for (std::size_t v = 0; v < vectors_per_tile; ++v) {
      const auto levels = hn::BitCast(words, hn::LoadU(d, first + v * lanes));
      const auto goes_right = hn::TestBit(hn::Shr(right_levels, levels), hn::Set(words, 1));
      vetoed[v] = hn::IfThenElse(goes_right, hn::Or(vetoed[v], on_left), vetoed[v]);
    }
  }

  HWY_ALIGN std::uint64_t bits[rows_per_tile];
  for (std::size_t v = 0; v < vectors_per_tile; ++v) hn::Store(hn::Not(vetoed[v]), words, bits + v * lanes);
  const std::uint32_t* const exits = tree.exits.data();
  for (std::size_t i = 0; i < rows_per_tile; ++i)
    taken[i] = exits[hwy::Num0BitsBelowLS1Bit_Nonzero64(bits[i])];
}

/// Takes the rows from `begin` on from the nodes in `reached` to their leaves, and puts the outcomes there.
/// All rows advance together, a level at a time, so that their cache misses overlap.
template <bool with_levels>
void walk(const CompiledTree& tree, const double* const* cells, std::size_t begin,
          std::span<std::uint32_t> reached, std::uint32_t* scratch) {
  const hn::CappedTag<std::uint32_t, 16> d;
  const Fork* const forks = tree.forks.data();
  std::uint32_t* const rows = scratch;
  std::uint32_t* const nodes = rows + scratch_for(reached.size()) / 3;
  std::uint32_t* const nexts = nodes + (nodes - rows);
  std::iota(rows, rows + reached.size(), static_cast<std::uint32_t>(begin));
  std::ranges::copy(reached, nodes);
  for (std::size_t walking = reached.size(); walking > 0;) {
    for (std::size_t i = 0; i < walking; ++i) {
      const std::size_t row = rows[i];
      const Fork& fork = forks[nodes[i]];
      const std::uint32_t next = fork.left + goes_right<with_levels>(tree, fork, cells[fork.slot][row]);
      hwy::Prefetch(forks + next);
      reached[row - begin] = static_cast<std::uint32_t>(fork.operand);
      nexts[i] = next;
    }
    const std::size_t count = std::exchange(walking, 0);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto next = hn::LoadU(d, nexts + i);
      const auto has_moved = hn::And(hn::FirstN(d, count - i), hn::Ne(next, hn::LoadU(d, nodes + i)));
      store_chosen(hn::LoadU(d, rows + i), has_moved, d, rows + walking);
      walking += store_chosen(next, has_moved, d, nodes + walking);
    }
  }
}

}  // namespace

void leaves_of(const CompiledTree& tree, const double* const* cells, std::size_t begin,
               std::span<std::uint32_t> leaves, std::uint32_t* scratch) {
  if (tree.slots.empty()) {
    std::ranges::fill(leaves, 0);
    return;
  }
  std::size_t tested = 0;
  for (; tested + rows_per_tile <= leaves.size(); tested += rows_per_tile)
    test_crown(tree, cells, begin + tested, &leaves[tested]);
  std::ranges::fill(leaves.subspan(tested), 0);
  const std::size_t finished = tree.is_all_crown ? tested : 0;
  if (finished == leaves.size()) return;
  (tree.tests_levels() ? walk<true> : walk<false>)(tree, cells, begin + finished, leaves.subspan(finished),
                                                   scratch);
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(leaves_of);

void find_leaves(const CompiledTree& tree, const double* const* cells, std::size_t begin,
                 std::span<std::uint32_t> leaves, std::uint32_t* scratch) {
  HWY_DYNAMIC_DISPATCH(leaves_of)(tree, cells, begin, leaves, scratch);
}

}  // namespace cauce::trees
#endif
