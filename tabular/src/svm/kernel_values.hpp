// Blocks of kernel values and their weighted sums. A result's bits do not depend on the block it falls in.
#pragma once

#include "svm/kernel_points.hpp"

namespace cauce {

/// Some packed points. Both ends are on the edge of a panel.
struct Stretch {
  std::size_t begin;
  std::size_t end;
};

/// Several weighted sums over the same terms. Sum s adds `factors[s * factor_stride + i]` times term i to the
/// row that starts at `totals[s]`.
struct Sums {
  const double* factors;
  std::size_t factor_stride;
  std::span<double* const> totals;
};

/// out[i][j - stretch.begin] = the kernel's value for the point `rows[i]` and the packed point j.
void write_kernel_values(const KernelPoints& points, std::span<const Index> rows, const PackedPoints& packed,
                         Stretch stretch, double* const* out);

/// Adds the rows of `terms` to the sums, at the positions of the stretch.
void add_terms(std::span<const double* const> terms, Stretch stretch, const Sums& sums);

/// Adds the kernel's values for `rows` to the sums, at the positions of the stretch. It stores few of them.
void add_kernel_values(const KernelPoints& points, std::span<const Index> rows, const PackedPoints& packed,
                       Stretch stretch, const Sums& sums);

/// totals[j] += the sum over i of factors[i] times the kernel's value for `rows[i]` and the packed point j.
/// It runs in parallel, and `totals` has room for the padding.
void add_kernel_sums(const KernelPoints& points, std::span<const Index> rows, const double* factors,
                     const PackedPoints& packed, double* totals);

/// Calls `work` on stretches that cover `size` padded points, in parallel if `cost_per_point` makes it pay.
void in_stretches(std::size_t size, std::size_t cost_per_point, const std::function<void(Stretch)>& work);

}  // namespace cauce
