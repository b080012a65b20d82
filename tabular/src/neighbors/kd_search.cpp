// The walk down a KdTree, nearest box first.
#include <array>
#include <bit>

#include "neighbors/kd_tree.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbors/kd_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// Rounding keeps order, so a box's gap never exceeds that of a point inside it, and no margin is needed.
template <bool Manhattan>
struct TreeWalk {
  const KdTree& tree;
  std::span<const double> query;
  std::span<Match> nearest;

  /// Writes Count gaps, each the sum over the axes of `difference(vector, axis, query's coordinate)`.
  template <std::size_t Count, class Difference>
  HWY_INLINE void measure(const Difference& difference, double* gaps) const {
    const Tag<double> d;
    Tile<double, 1, Count / lanes<double>> tile;
    for (std::size_t axis = 0; axis < query.size(); ++axis) {
      tile.each([&](std::size_t, std::size_t vector, Vector<double>& sum) CAUCE_LANES {
        const Vector<double> apart = difference(vector * lanes<double>, axis, hn::Set(d, query[axis]));
        sum = hn::Add(sum, Manhattan ? hn::Abs(apart) : hn::Mul(apart, apart));
      });
    }
    tile.each([&](std::size_t, std::size_t vector, Vector<double> sum)
                  CAUCE_LANES { hn::Store(sum, d, gaps + vector * lanes<double>); });
  }

  void visit_leaf(std::size_t leaf) const {
    const Tag<double> d;
    const std::size_t first = leaf * KdTree::leaf_size;
    HWY_ALIGN double gaps[KdTree::leaf_size];
    measure<KdTree::leaf_size>(
        [&](std::size_t i, std::size_t axis, Vector<double> coordinate)
            CAUCE_LANES { return hn::Sub(hn::Load(d, &tree.leaves.at(first + i, axis)), coordinate); },
        gaps);
    for (auto passed = bits_up_to<double>(gaps, nearest[0].gap); passed != 0; passed &= passed - 1) {
      const std::size_t i = std::countr_zero(passed);
      keep_if_smaller(nearest, {gaps[i], tree.rows[first + i]});
    }
  }

  void visit_boxes(std::size_t height, std::size_t first) const {
    const Tag<double> d;
    const KdTree::Level& level = tree.levels[height];
    HWY_ALIGN double gaps[KdTree::fan_out];
    measure<KdTree::fan_out>(
        [&](std::size_t i, std::size_t axis, Vector<double> coordinate) CAUCE_LANES {
          const Vector<double> below = hn::Sub(hn::Load(d, &level.lows.at(first + i, axis)), coordinate);
          const Vector<double> above = hn::Sub(coordinate, hn::Load(d, &level.highs.at(first + i, axis)));
          return hn::Max(hn::Max(below, above), hn::Zero(d));
        },
        gaps);

    // Gaps sort as their bits do. With the box's number in the last bits, picking the nearest takes no
    // branch.
    constexpr std::uint64_t box_bits = KdTree::fan_out - 1;
    std::array<std::uint64_t, KdTree::fan_out> order;
    for (std::size_t i = 0; i < order.size(); ++i)
      order[i] = (std::bit_cast<std::uint64_t>(gaps[i]) & ~box_bits) | i;
    while (true) {
      std::uint64_t next = UINT64_MAX;
      for (const std::uint64_t key : order) next = std::min(next, key);
      if ((next & ~box_bits) > std::bit_cast<std::uint64_t>(nearest[0].gap)) return;
      const std::size_t i = next & box_bits;
      order[i] = UINT64_MAX;
      if (!(Match{gaps[i], level.first_rows[first + i]} < nearest[0])) continue;
      height == 0 ? visit_leaf(first + i) : visit_boxes(height - 1, (first + i) * KdTree::fan_out);
    }
  }
};

void walk_tree(const KdTree& tree, std::span<const double> query, std::span<Match> nearest) {
  const std::size_t top = tree.levels.size() - 1;
  if (tree.manhattan) return TreeWalk<true>{tree, query, nearest}.visit_boxes(top, 0);
  TreeWalk<false>{tree, query, nearest}.visit_boxes(top, 0);
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(walk_tree);

void KdTree::search(const Point& query, std::span<Match> nearest) const {
  if (query.factor != 0) return HWY_DYNAMIC_DISPATCH(walk_tree)(*this, query.coordinates, nearest);
  for (std::uint32_t row = 0; row < nearest.size(); ++row) keep_if_smaller(nearest, {right_angle_gap, row});
}

}  // namespace cauce
#endif
