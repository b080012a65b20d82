// What both growers do: draw columns, part rows, and tidy the finished tree.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/tabular/tree.hpp>

#include <algorithm>
#include <numeric>

namespace cauce::trees {

/// No limit on a count.
inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

inline std::size_t limit_of(const std::optional<int>& option) {
  return option ? static_cast<std::size_t>(*option) : unlimited;
}

/// A node's draws depend on its path alone, so limits on growth elsewhere change none of them.
class NodeRandom {
 public:
  explicit NodeRandom(Random root) : random_{root} {}
  NodeRandom child(std::size_t side) const { return NodeRandom{random_.split(side)}; }
  Random for_columns() const { return random_.split(2); }
  /// `use` is 0, 1 or 2.
  Random for_cut(std::size_t column, std::size_t use) const { return random_.split(3 * (column + 1) + use); }

 private:
  Random random_;
};

/// The columns in a random order, drawn only as far as they are needed.
class ColumnDraw {
 public:
  explicit ColumnDraw(std::size_t columns) : order_(columns) {}

  /// Starts a node's draw with its first `count` columns.
  std::span<const std::uint32_t> first(const NodeRandom& node, std::size_t count);
  /// One more column, or none if all are drawn.
  std::span<const std::uint32_t> another();

 private:
  std::vector<std::uint32_t> order_;
  Random random_{0};
  std::size_t drawn_ = 0;
};

/// Moves the items for which `goes_left(position, item)` holds to the front and returns their number. Both
/// sides keep their order. It has no branch to mispredict.
template <class T, class Test>
std::size_t part(std::span<T> items, T* scratch, Test goes_left) {
  T* left = items.data();
  T* right = scratch;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const T item = items[i];
    const std::size_t step = goes_left(i, item);
    *left = item;
    *right = item;
    left += step;
    right += 1 - step;
  }
  std::copy(scratch, right, left);
  return left - items.data();
}

/// Files a set of levels in the tree and returns its position.
std::int32_t add_level_set(Tree& tree, std::vector<Code> levels);

/// The nodes that the root reaches, in depth-first order whatever order they were grown in. Where training
/// saw no missing cell, they are sent to the heavier child.
Tree tidied(const Tree& draft);

}  // namespace cauce::trees
