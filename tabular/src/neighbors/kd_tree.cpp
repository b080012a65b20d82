#include "neighbors/kd_tree.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <numeric>

namespace cauce {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A row in the low half; the high half sorts it along some axis.
using Key = std::uint64_t;

std::uint32_t row_of(Key key) { return static_cast<std::uint32_t>(key); }

struct Extent {
  std::size_t axis = 0;
  double low = 0;
  double width = 0;
};

/// The axis along which a sample of the rows spreads most.
Extent widest_extent(const Points& points, std::span<const Key> keys) {
  const std::size_t stride = keys.size() / 16;
  Extent widest;
  for (std::size_t axis = 0; axis < points.depth(); ++axis) {
    double low = infinity;
    double high = -infinity;
    for (std::size_t i = 0; i < keys.size(); i += stride) {
      const double coordinate = points.coordinate(row_of(keys[i]), axis);
      low = std::min(low, coordinate);
      high = std::max(high, coordinate);
    }
    if (high - low > widest.width) widest = {axis, low, high - low};
  }
  return widest;
}

/// Orders the rows so that each aligned run of leaves, by powers of two, is compact. The order only affects
/// speed, because boxes are measured afterwards; so floats are precise enough.
void arrange(const Points& points, std::span<Key> keys) {
  if (keys.size() <= KdTree::leaf_size) return;
  const Extent extent = widest_extent(points, keys);
  for (Key& key : keys) {
    const auto offset = static_cast<float>(points.coordinate(row_of(key), extent.axis) - extent.low);
    const auto bits = std::bit_cast<std::int32_t>(offset);
    key = static_cast<Key>(bits ^ ((bits >> 31) | INT32_MIN)) << 32 | row_of(key);
  }
  const std::size_t left = std::bit_floor(keys.size() - 1);
  hwy::VQSelect(keys.data(), keys.size(), left, hwy::SortAscending{});
  const std::array halves{keys.first(left), keys.subspan(left)};
  parallel_for(2, 16 * keys.size(), [&](std::size_t half) { arrange(points, halves[half]); });
}

/// The boxes around each `group` of smaller boxes or points.
KdTree::Level enclose(const Panels<double>& lows, const Panels<double>& highs,
                      std::span<const std::uint32_t> rows, std::size_t count, std::size_t group) {
  const std::size_t padded = block_count(block_count(count, group), KdTree::fan_out) * KdTree::fan_out;
  KdTree::Level level{{padded, lows.depth()}, {padded, lows.depth()}, std::vector(padded, Match{}.row)};
  parallel_blocks(padded, 1024, [&](std::size_t first_box, std::size_t last_box) {
    for (std::size_t box = first_box; box < last_box; ++box) {
      const std::size_t end = std::min(count, (box + 1) * group);
      for (std::size_t i = box * group; i < end; ++i)
        level.first_rows[box] = std::min(level.first_rows[box], rows[i]);
      for (std::size_t axis = 0; axis < lows.depth(); ++axis) {
        double low = infinity;
        double high = -infinity;
        for (std::size_t i = box * group; i < end; ++i) {
          low = std::min(low, lows.at(i, axis));
          high = std::max(high, highs.at(i, axis));
        }
        level.lows.at(box, axis) = low;
        level.highs.at(box, axis) = high;
      }
    }
  });
  return level;
}

}  // namespace

KdTree::KdTree(const Points& points)
    : manhattan{points.metric() == Distance::manhattan},
      rows(block_count(points.size(), leaf_size) * leaf_size, Match{}.row),
      leaves{rows.size(), points.depth()} {
  const Buffer<Key> keys{points.size()};
  std::iota(keys.begin(), keys.end(), 0);
  arrange(points, keys);
  std::ranges::transform(keys, rows.begin(), row_of);
  parallel_blocks(rows.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t axis = 0; axis < points.depth(); ++axis) {
        leaves.at(i, axis) = i < points.size() ? points.coordinate(rows[i], axis) : infinity;
      }
    }
  });
  levels.push_back(enclose(leaves, leaves, rows, points.size(), leaf_size));
  while (levels.back().first_rows.size() > fan_out) {
    const Level& below = levels.back();
    levels.push_back(enclose(below.lows, below.highs, below.first_rows, below.first_rows.size(), fan_out));
  }
}

}  // namespace cauce
