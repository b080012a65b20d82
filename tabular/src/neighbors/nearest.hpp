// The best rows found so far for a query.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace cauce {

/// A row and its gap to a query. The default is farther than any row.
struct Match {
  double gap = std::numeric_limits<double>::infinity();
  std::uint32_t row = std::numeric_limits<std::uint32_t>::max();

  /// Nearer, or as near and earlier.
  bool operator<(const Match& other) const {
    return gap < other.gap || (gap == other.gap && row < other.row);
  }
};

/// Puts `item` in place of the largest item of a full heap, if it is smaller.
template <class T>
void keep_if_smaller(std::span<T> heap, T item) {
  if (!(item < heap[0])) return;
  std::size_t hole = 0;
  for (std::size_t child = 1; child < heap.size(); child = 2 * hole + 1) {
    if (child + 1 < heap.size()) child += heap[child] < heap[child + 1] ? 1 : 0;
    if (!(item < heap[child])) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = item;
}

}  // namespace cauce
