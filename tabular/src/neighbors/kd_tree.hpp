// A spatial index for few dimensions. Each node has a panel of children, so that one vector loop measures all
// their boxes. It computes the same gaps as Points does, and so finds the same rows as brute force.
#pragma once

#include "kernels/panels.hpp"
#include "neighbors/nearest.hpp"
#include "neighbors/points.hpp"

namespace cauce {

/// Box i of a level holds the boxes from `i * fan_out` on of the level below, or at the bottom, a leaf's
/// points.
struct KdTree {
  static constexpr std::size_t fan_out = panel_width<double>;
  static constexpr std::size_t leaf_size = 4 * panel_width<double>;

  /// Bounding boxes. Those that fill the last panel are infinitely far.
  struct Level {
    Panels<double> lows;
    Panels<double> highs;
    std::vector<std::uint32_t>
        first_rows;  ///< The earliest row in each box, which settles ties without a visit.
  };

  /// Whether a tree can hold these points: all their features are dense, and for the cosine none is zero.
  static bool can_hold(const Points& points) {
    return points.depth() > 0 && points.code_depth() == 0 && !points.has_zero_row();
  }

  explicit KdTree(const Points& points);

  /// Fills the heap `nearest`, which starts as default matches.
  void search(const Point& query, std::span<Match> nearest) const;

  bool manhattan;
  std::vector<std::uint32_t> rows;  ///< The row of each point, in the leaves' order.
  Panels<double> leaves;            ///< Points at infinity fill the last leaf.
  std::vector<Level> levels;        ///< From the leaves up. The last has one panel.
};

}  // namespace cauce
