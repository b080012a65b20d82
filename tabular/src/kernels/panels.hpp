// Points packed once, so that a vector load reads one coordinate of several points.
#pragma once

#include <cauce/core/array.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>

namespace cauce {

/// How many points a panel holds: a cache line of each coordinate, whatever the instruction set.
template <class T>
inline constexpr std::size_t panel_width = 64 / sizeof(T);

/// `size` points of `depth` coordinates. Zeros fill the last panel.
template <class T>
class Panels {
 public:
  Panels() = default;

  /// Leaves the points unset.
  Panels(std::size_t size, std::size_t depth)
      : size_{size}, depth_{depth}, cells_{std::max(padded_size() * depth, panel_width<T>)} {
    if (size % panel_width<T> != 0) std::fill(cells_.end() - depth * panel_width<T>, cells_.end(), T{0});
  }

  /// Packs row-major points, such as a layer's weights with one row for each output.
  Panels(const T* points, std::size_t size, std::size_t depth) : Panels{size, depth} {
    for (std::size_t point = 0; point < size; ++point) set(point, points + point * depth);
  }

  std::size_t size() const { return size_; }
  std::size_t depth() const { return depth_; }
  /// The number of points with those that fill the last panel.
  std::size_t padded_size() const { return block_count(size_, panel_width<T>) * panel_width<T>; }

  /// One coordinate of one point.
  T& at(std::size_t point, std::size_t coordinate) const {
    return cells_[(point / panel_width<T> * depth_ + coordinate) * panel_width<T> + point % panel_width<T>];
  }

  /// Sets all of a point's coordinates.
  void set(std::size_t point, const T* coordinates) {
    T* cells = &at(point, 0);
    for (std::size_t i = 0; i < depth_; ++i) cells[i * panel_width<T>] = coordinates[i];
  }

 private:
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
  Buffer<T> cells_;
};

}  // namespace cauce
