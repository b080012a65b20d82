// Rows as points, and the one definition of their distance that every search ends with.
#pragma once

#include <cauce/tabular/neighbors.hpp>

#include <variant>

namespace cauce {

/// A table's features row after row, split as SplitFeatures does.
struct PointCells {
  std::size_t size = 0;
  std::size_t depth = 0;                              ///< Numbers in a row.
  std::size_t code_depth = 0;                         ///< Codes in a row.
  std::variant<Array<double>, Array<float>> numbers;  ///< Floats if that loses nothing.
  Array<Code> codes;

  static PointCells of(const Table& table);
  void save(ArchiveWriter& archive) const;
  static PointCells load(const ArchiveReader& archive, const Schema& schema, std::size_t rows);
};

/// One point, ready to be compared.
struct Point {
  std::span<const double> coordinates;
  std::span<const Code> codes;
  double factor;  ///< What its cells were multiplied by, and so the coordinate of each one-hot 1.
};

/// Each row times a factor. For the cosine, that is the inverse of the row's length, or 0 if it has none.
/// Otherwise it is one power of two, which changes no digit and keeps squares within range.
///
/// Searches compare gaps, which grow with the distance: sums of squared or absolute differences.
class Points {
 public:
  Points(PointCells cells, Distance metric);
  /// Queries in the space of `indexed`.
  Points(PointCells cells, const Points& indexed);

  const PointCells& cells() const { return cells_; }
  std::size_t size() const { return cells_.size; }
  std::size_t depth() const { return cells_.depth; }
  std::size_t code_depth() const { return cells_.code_depth; }
  Distance metric() const { return metric_; }

  /// The point of a row, whose coordinates are written to `scratch`.
  Point at(std::size_t row, double* scratch) const;
  /// A query in this space, whose `numbers` become its coordinates.
  Point place(std::span<double> numbers, std::span<const Code> row_codes) const;
  /// One coordinate of a row.
  double coordinate(std::size_t row, std::size_t axis) const {
    return std::visit([&](const auto& numbers) -> double { return numbers[row * depth() + axis]; },
                      cells_.numbers) *
           factor(row);
  }
  /// For each axis, a median of some rows, which outliers do not move.
  std::vector<double> middle() const;
  /// Whether the cosine finds a row with no direction.
  bool has_zero_row() const;

  /// The gap between a query and a row. It adds its terms in order and fuses nothing, so any CPU gives these
  /// bits.
  double gap(const Point& query, std::size_t row) const;
  /// The distance that a gap stands for.
  double distance(double gap) const;

 private:
  double factor(std::size_t row) const { return factors_.empty() ? scale_ : factors_[row]; }
  std::span<const Code> codes(std::size_t row) const {
    return {cells_.codes.data() + row * code_depth(), code_depth()};
  }
  double typical_scale() const;
  void find_directions();

  PointCells cells_;
  Distance metric_;
  double scale_ = 1;
  Array<double> factors_;
};

/// The cosine's gap between a row of zeros and any row.
inline constexpr double right_angle_gap = 2;

}  // namespace cauce
