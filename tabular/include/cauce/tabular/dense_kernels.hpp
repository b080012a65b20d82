/// For cauce's own use: what training a network shares with running and storing one.
#pragma once

#include <cauce/tabular/dense_network.hpp>

namespace cauce::detail {

/// A matrix whose cell (i, j) is at `first[i * row_step + j * column_step]`.
struct StridedCells {
  const float* first = nullptr;
  std::size_t row_step = 0;
  std::size_t column_step = 1;
};

/// out = start + left * right, where `right` and `out` are row-major with no gaps.
struct MatrixProduct {
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  StridedCells left;
  const float* right;
  float* out;
  StridedCells start = {};  ///< Nothing, a bias (a row step of 0) or `out` itself. Its column step is 1.
};

/// Computes the product, in parallel if it is large. Its bits do not depend on the number of threads.
void multiply(const MatrixProduct& product);

/// Writes the sum of each column of a row-major matrix.
void sum_columns(const float* cells, std::size_t rows, std::size_t columns, float* out);

/// Writes the transpose of a row-major matrix.
void transpose(const float* cells, std::size_t rows, std::size_t columns, float* out);

/// Applies the activation in place.
void activate(Activation activation, std::span<float> cells);

/// How many classes `width` scores stand for: a lone score is the log-odds of the second of two.
constexpr std::size_t classes_scored(std::size_t width) { return width == 1 ? 2 : width; }

/// Turns row-major scores into probabilities; those of class c start at `out + c * stride`.
void softmax_rows(const float* scores, std::size_t rows, std::size_t width, double* out, std::size_t stride);

/// How many outputs a row's `width` scores give. `target` is the scaling of a quantity, or empty for classes.
inline std::size_t outputs_of(const Standardization& target, std::size_t width) {
  return target.centers.empty() ? classes_scored(width) : 1;
}

/// Turns row-major scores into those outputs: probabilities as above, or quantities in their own units.
void write_outputs(const Standardization& target, const float* scores, std::size_t rows, std::size_t width,
                   double* out, std::size_t stride);

/// The scaling stored as "target", if there is one. Checks that `width` scores suit it or the classes.
Standardization target_in(const ArchiveReader& archive, const Signature& signature, std::size_t width);

/// Stores the losses of each epoch, and reads them back.
void put_history(ArchiveWriter archive, const Table& history);
Table history_in(const ArchiveReader& archive);

/// Writes (cell - center) / scale for row-major cells. Returns false if any is too large to compute with.
bool standardize_rows(const double* cells, std::size_t rows, const Standardization& by, float* out,
                      std::size_t stride);

/// The largest size that a standardised value may have, which leaves float32 room for sums.
inline constexpr double largest_standardized = 1e30;

}  // namespace cauce::detail
