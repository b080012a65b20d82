// Blocks of dot products. These run on the calling thread and allocate nothing.
#pragma once

#include <span>

#include "kernels/panels.hpp"

namespace cauce {

/// out[row][j] = bias[j] + rows[row] . weights[j], for `count` rows. `rows` and `out` are row-major with no
/// gaps, and `bias` may be null. A row alone gives the bits that it gives in a batch.
void multiply_rows(const float* rows, std::size_t count, const Panels<float>& weights, const float* bias,
                   float* out);
void multiply_rows(const double* rows, std::size_t count, const Panels<double>& weights, const double* bias,
                   double* out);

/// Where each column of a block of rows starts. Blocks of 256 to 1,024 rows are the fastest.
using ColumnStarts = std::span<const double* const>;

/// Adds X'WY: out[i * right.size() + j] += the sum over rows of weight * left[i] * right[j].
/// With null `weights`, each row counts once.
void add_cross_products(ColumnStarts left, ColumnStarts right, std::size_t rows, const double* weights,
                        double* out);

/// Adds X'WX as above, but only to the cells with j >= i: the lower triangle of a column-major matrix.
void add_gram(ColumnStarts columns, std::size_t rows, const double* weights, double* out);

/// out[j][row] = bias[j] + the sum over i of directions[j * columns.size() + i] * columns[i][row].
/// `bias` may be null. A row alone gives the bits that it gives in a batch.
void project_columns(ColumnStarts columns, std::size_t rows, const double* directions, const double* bias,
                     std::span<double* const> out);

}  // namespace cauce
