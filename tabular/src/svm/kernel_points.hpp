// Rows scaled and centred so that a kernel's value is one function of one sum.
#pragma once

#include <cauce/tabular/svm.hpp>

#include "kernels/panels.hpp"

namespace cauce {

/// A position among points. SVMs refuse more rows than it can count.
using Index = std::uint32_t;
using Indices = std::vector<Index>;

/// How a kernel's value follows from the sum of two points' offsets and terms.
enum class KernelForm {
  exp_of_products,     ///< The RBF through |a|^2 + |b|^2 - 2 a.b, which is the faster way.
  exp_of_differences,  ///< The RBF for points so far from their centre that the other form would cancel.
  power_of_products,   ///< The polynomial and linear kernels.
};

/// How rows become points for a kernel.
struct KernelSpace {
  /// The space that suits the rows of `table`.
  KernelSpace(const KernelFunction& kernel, const Table& table);

  KernelForm form = KernelForm::power_of_products;
  std::vector<double> centre;  ///< Taken from each dense feature.
  double scale = 1;            ///< Then multiplies it.
  double match = 1;            ///< The term of two equal codes.
  double constant = 0;
  int degree = 1;
};

/// A table's rows in a kernel's space, row after row.
struct KernelPoints {
  KernelPoints(KernelSpace its_space, const Table& table);

  std::span<const double> numbers_of(std::size_t row) const { return numbers.span(row * depth, depth); }
  std::span<const Code> codes_of(std::size_t row) const {
    return {codes.data() + row * code_depth(), code_depth()};
  }
  std::size_t code_depth() const { return level_starts.size() - 1; }
  /// The number of features, with the dense ones first.
  std::size_t feature_count() const { return level_starts.back(); }
  /// Moves a row's numbers into the space, and sets its offset.
  void place(std::size_t row);
  /// The kernel's value for a point and itself.
  double own_value(std::size_t row) const;

  KernelSpace space;
  std::size_t depth = 0;
  std::vector<std::size_t> level_starts;  ///< Each coded column's first feature, and the end of the last.
  Buffer<double> numbers;
  Array<Code> codes;
  Buffer<double> offsets;
};

/// Some points as the right operand of the tiles.
struct PackedPoints {
  PackedPoints(const KernelPoints& points, std::span<const Index> rows);

  /// Packs as many other points in their place.
  void pack(const KernelPoints& points, std::span<const Index> rows);
  /// Their number, with those that fill the last panel.
  std::size_t padded_size() const { return offsets.size(); }

  Panels<double> numbers;
  Panels<double> codes;
  std::vector<double> offsets;
};

/// The positions from `begin` to `end`.
Indices indices(std::size_t begin, std::size_t end);

/// The items at these positions.
template <class Items>
auto picked(const Items& items, std::span<const Index> positions) {
  std::vector<typename Items::value_type> some(positions.size());
  std::ranges::transform(positions, some.begin(), [&](Index i) { return items[i]; });
  return some;
}

/// `size` rounded up to whole panels.
constexpr std::size_t padded(std::size_t size) {
  return block_count(size, panel_width<double>) * panel_width<double>;
}

}  // namespace cauce
