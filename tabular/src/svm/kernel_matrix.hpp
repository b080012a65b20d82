// The kernel's values among some points, computed as they are needed.
#pragma once

#include "svm/kernel_values.hpp"

namespace cauce {

/// Keeps the rows that were used last, within a budget. Results have the same bits with any budget.
class KernelMatrix {
 public:
  /// It keeps nothing unless `cache_bytes` holds `most_at_once` rows, the largest set that will be asked for.
  KernelMatrix(const KernelPoints& points, std::span<const Index> rows, double cache_bytes,
               std::size_t most_at_once);

  /// Writes the values among the points at these positions, as padded rows.
  void write_block(std::span<const Index> positions, double* out);
  /// Adds each factor times its row to `totals`. The positions are among those of the last block.
  void add_rows(std::span<const Index> positions, const double* factors, double* totals) const;

 private:
  static constexpr Index none = std::numeric_limits<Index>::max();

  struct Slot {
    Index position = none;
    std::size_t last_use = 0;
  };

  double* cached_row(Index position) const { return &cache_[slot_of_[position] * stride_]; }
  void load(std::span<const Index> positions);

  const KernelPoints& points_;
  std::span<const Index> rows_;
  PackedPoints packed_;
  std::size_t stride_;
  std::vector<Slot> slots_;
  Indices slot_of_;
  Buffer<double> cache_;
  std::size_t loads_ = 0;
};

}  // namespace cauce
