#include <cauce/core/parallel.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/dense_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/algo/transform-inl.h>
#include <hwy/contrib/math/math-inl.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// One tile of the product. Unless it is Whole, its one vector holds the columns that are left.
template <std::size_t Height, std::size_t Width, bool Whole>
HWY_INLINE void multiply_tile(const detail::MatrixProduct& product, std::size_t row, std::size_t column) {
  const Tag<float> d;
  const std::size_t columns = product.columns;
  const auto load = [&](const float* cells, std::size_t vector) CAUCE_LANES {
    const float* first = cells + column + vector * lanes<float>;
    return Whole ? hn::LoadU(d, first) : hn::LoadN(d, first, columns - column);
  };
  const detail::StridedCells start = product.start;
  const detail::StridedCells left = product.left;
  Tile<float, Height, Width> tile{[&](std::size_t i, std::size_t j) CAUCE_LANES {
    return start.first == nullptr ? hn::Zero(d) : load(start.first + (row + i) * start.row_step, j);
  }};
  tile.add(
      product.depth,
      [&](std::size_t i, std::size_t step)
          CAUCE_LANES { return hn::Set(d, left.first[(row + i) * left.row_step + step * left.column_step]); },
      [&](std::size_t j, std::size_t step) CAUCE_LANES { return load(product.right + step * columns, j); });
  float* const out = product.out + row * columns + column;
  tile.each([&](std::size_t i, std::size_t j, Vector<float> sum) CAUCE_LANES {
    if constexpr (Whole) {
      hn::StoreU(sum, d, out + i * columns + j * lanes<float>);
    } else {
      hn::StoreN(sum, d, out + i * columns, columns - column);
    }
  });
}

void multiply_band(const detail::MatrixProduct& product, std::size_t begin, std::size_t end) {
  const std::size_t vectors = product.columns / lanes<float>;
  in_tiles<tile_vectors>(0, vectors, [&](auto width, std::size_t vector) HWY_ATTR {
    in_tiles<tile_rows>(begin, end, [&](auto height, std::size_t row) HWY_ATTR {
      multiply_tile<height(), decltype(width)::value, true>(product, row, vector * lanes<float>);
    });
  });
  if (product.columns % lanes<float> == 0) return;
  in_tiles<tile_rows>(begin, end, [&](auto height, std::size_t row) HWY_ATTR {
    multiply_tile<height(), 1, false>(product, row, vectors * lanes<float>);
  });
}

void activate_lanes(Activation activation, std::span<float> cells) {
  const hn::ScalableTag<float> d;
  const auto apply = [&](auto function) HWY_ATTR { hn::Transform(d, cells.data(), cells.size(), function); };
  const auto half = hn::Set(d, 0.5F);
  if (activation == Activation::relu) {
    apply([&](auto, auto x) HWY_ATTR { return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x); });
  } else if (activation == Activation::tanh) {
    apply([&](auto, auto x) HWY_ATTR { return hn::Tanh(d, x); });
  } else if (activation == Activation::logistic) {
    apply([&](auto, auto x) HWY_ATTR { return hn::MulAdd(hn::Tanh(d, hn::Mul(x, half)), half, half); });
  }
}

void softmax_columns(double* cells, std::size_t rows, std::size_t classes, std::size_t stride) {
  const hn::ScalableTag<double> d;
  for (std::size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const auto load = [&](std::size_t c)
                          HWY_ATTR { return hn::LoadN(d, cells + c * stride + row, rows - row); };
    const auto store = [&](auto v, std::size_t c)
                           HWY_ATTR { hn::StoreN(v, d, cells + c * stride + row, rows - row); };
    auto largest = load(0);
    for (std::size_t c = 1; c < classes; ++c) largest = hn::Max(largest, load(c));
    auto total = hn::Zero(d);
    for (std::size_t c = 0; c < classes; ++c) {
      const auto gap = hn::Sub(load(c), largest);
      // Exp would turn NaN into 0, and hide an overflow.
      const auto share = hn::IfThenElse(hn::IsNaN(gap), gap, hn::Exp(d, hn::Max(gap, hn::Set(d, -700))));
      total = hn::Add(total, share);
      store(share, c);
    }
    for (std::size_t c = 0; c < classes; ++c) store(hn::Div(load(c), total), c);
  }
}

bool standardize_lanes(const double* cells, std::size_t rows, const Standardization& by, float* out,
                       std::size_t stride) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  const std::size_t width = by.centers.size();
  auto largest = hn::Zero(d);
  for (std::size_t i = 0; i < width; i += hn::Lanes(d)) {
    const auto center = hn::LoadN(d, by.centers.data() + i, width - i);
    const auto factor =
        hn::Div(hn::Set(d, 1), hn::LoadNOr(hn::Set(d, 1), d, by.scales.data() + i, width - i));
    for (std::size_t row = 0; row < rows; ++row) {
      const auto value = hn::Mul(hn::Sub(hn::LoadN(d, cells + row * width + i, width - i), center), factor);
      largest = hn::Max(largest, hn::Abs(value));
      hn::StoreN(hn::DemoteTo(narrow, value), narrow, out + row * stride + i, width - i);
    }
  }
  return hn::ReduceMax(d, largest) <= detail::largest_standardized;
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(multiply_band);
HWY_EXPORT(activate_lanes);
HWY_EXPORT(softmax_columns);
HWY_EXPORT(standardize_lanes);

void detail::multiply(const MatrixProduct& product) {
  constexpr std::size_t terms_worth_threads = 1 << 22;
  constexpr std::size_t rows_per_band = 24;
  // This many rows of the right operand stay in the cache while each tile of the band reads them.
  constexpr std::size_t terms_per_pass = 256;
  const auto band = [&](std::size_t begin, std::size_t end) {
    MatrixProduct pass = product;
    for (std::size_t done = 0; done < product.depth || done == 0; done += terms_per_pass) {
      pass.depth = std::min(terms_per_pass, product.depth - done);
      pass.left.first = product.left.first + done * product.left.column_step;
      pass.right = product.right + done * product.columns;
      if (done > 0) pass.start = {product.out, product.columns};
      HWY_DYNAMIC_DISPATCH(multiply_band)(pass, begin, end);
    }
  };
  if (product.rows * product.depth * product.columns < terms_worth_threads) return band(0, product.rows);
  parallel_blocks(product.rows, rows_per_band, band);
}

void detail::sum_columns(const float* cells, std::size_t rows, std::size_t columns, float* out) {
  constexpr float one = 1;
  multiply({.rows = 1, .depth = rows, .columns = columns, .left = {&one, 0, 0}, .right = cells, .out = out});
}

void detail::transpose(const float* cells, std::size_t rows, std::size_t columns, float* out) {
  // Whole cache lines are read and written before they are evicted.
  constexpr std::size_t band = 16;
  for (std::size_t first = 0; first < rows; first += band) {
    const std::size_t last = std::min(rows, first + band);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = first; row < last; ++row)
        out[column * rows + row] = cells[row * columns + column];
    }
  }
}

void detail::activate(Activation activation, std::span<float> cells) {
  HWY_DYNAMIC_DISPATCH(activate_lanes)(activation, cells);
}

void detail::softmax_rows(const float* scores, std::size_t rows, std::size_t width, double* out,
                          std::size_t stride) {
  const std::size_t classes = classes_scored(width);
  if (width == 1) std::fill_n(out, rows, 0.0);
  for (std::size_t score = 0; score < width; ++score) {
    double* column = out + (classes - width + score) * stride;
    for (std::size_t row = 0; row < rows; ++row) column[row] = scores[row * width + score];
  }
  HWY_DYNAMIC_DISPATCH(softmax_columns)(out, rows, classes, stride);
}

bool detail::standardize_rows(const double* cells, std::size_t rows, const Standardization& by, float* out,
                              std::size_t stride) {
  return HWY_DYNAMIC_DISPATCH(standardize_lanes)(cells, rows, by, out, stride);
}

}  // namespace cauce
#endif
