// A table as a solver sees it: numeric columns centred and scaled a block at a time, and one-hot columns as
// codes. Its features are ordered numeric columns, then a column of ones if it has one, then one-hot levels.
#pragma once

#include <cauce/core/table.hpp>

#include <functional>

#include "kernels/products.hpp"
#include "row_kernels.hpp"

namespace cauce {

/// Scratch columns of equal length.
class ColumnBlock {
 public:
  ColumnBlock(std::size_t columns, std::size_t rows);

  Scores columns() const { return starts_; }
  double* operator[](std::size_t column) const { return starts_[column]; }

 private:
  Buffer<double> cells_;
  std::vector<double*> starts_;
};

struct Design {
  /// A cell is read as `(cell - center) * factor`.
  struct Numeric {
    Column column;
    std::size_t feature;  // Its place among the table's features.
    double center = 0;
    double factor = 1;
  };
  struct OneHot {
    Column column;
    std::size_t feature;  // The place of its first level among the table's features,
    std::size_t level;    // and among all levels.
  };

  Design(const Table& table, bool with_ones);

  std::size_t dense_count() const { return numeric.size() + (has_ones ? 1 : 0); }
  std::size_t width() const { return dense_count() + level_count; }
  /// How many rows of `columns` columns stay in the cache.
  static std::size_t block_rows(std::size_t columns);

  /// Points `starts` at `count` rows of each dense feature from `begin` on, using `scratch` where needed.
  /// If `starts` is as long as `width()`, the levels follow as 0/1 columns.
  void load(std::size_t begin, std::size_t count, const ColumnBlock& scratch,
            std::span<const double*> starts) const;

  std::size_t rows;
  bool has_ones;
  std::vector<Numeric> numeric;
  std::vector<OneHot> one_hot;
  std::size_t level_count = 0;
};

/// Adds up `size` numbers over `blocks` blocks, in parallel, in an order that the number of threads does not
/// change. `add(first, last, sums)` adds a run of blocks; `cost` is the arithmetic in all of them.
std::vector<double> sum_over_blocks(std::size_t blocks, std::size_t size, double cost,
                                    const std::function<void(std::size_t, std::size_t, double*)>& add);

}  // namespace cauce
