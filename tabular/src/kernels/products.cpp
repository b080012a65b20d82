#include "kernels/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

template <class T>
void multiply(const T* rows, std::size_t count, const Panels<T>& weights, const T* bias, T* out) {
  const Tag<T> d;
  const std::size_t depth = weights.depth();
  const std::size_t outputs = weights.size();
  in_tiles<tile_vectors>(0, block_count(outputs, lanes<T>), [&](auto width, std::size_t vector) CAUCE_LANES {
    const PanelCells<T, width> right{weights, vector};
    const auto place = [&](std::size_t column) { return (vector + column) * lanes<T>; };
    Tile<T, 1, width> start{[&](std::size_t, std::size_t column) CAUCE_LANES {
      return bias != nullptr ? hn::LoadN(d, bias + place(column), outputs - place(column)) : hn::Zero(d);
    }};
    in_tiles<tile_rows>(0, count, [&](auto height, std::size_t first) CAUCE_LANES {
      Tile<T, height, width> tile{[&](std::size_t, std::size_t column)
                                      CAUCE_LANES { return start.sums[0][column]; }};
      tile.add(depth, RowCells<T>{rows + first * depth, depth}, right);
      tile.each([&](std::size_t row, std::size_t column, Vector<T> sum) CAUCE_LANES {
        T* cells = out + (first + row) * outputs + place(column);
        if (place(column + 1) <= outputs) return hn::StoreU(sum, d, cells);
        hn::StoreN(sum, d, cells, outputs - place(column));
      });
    });
  });
}

void multiply_floats(const float* rows, std::size_t count, const Panels<float>& weights, const float* bias,
                     float* out) {
  multiply(rows, count, weights, bias, out);
}

void multiply_doubles(const double* rows, std::size_t count, const Panels<double>& weights,
                      const double* bias, double* out) {
  multiply(rows, count, weights, bias, out);
}

/// Adds the products of Height columns with Width others, with the rows across the lanes.
template <std::size_t Height, std::size_t Width>
HWY_INLINE Tile<double, Height, Width> column_products(const double* const* left, const double* const* right,
                                                       std::size_t rows, const double* weights) {
  const Tag<double> d;
  Tile<double, Height, Width> tile;
  const auto add = [&](std::size_t steps, const auto& load) CAUCE_LANES {
    const auto lefts = [&](std::size_t i, std::size_t step) CAUCE_LANES { return load(left[i], step); };
    const auto rights = [&](std::size_t j, std::size_t step) CAUCE_LANES { return load(right[j], step); };
    if (weights == nullptr) return tile.add(steps, lefts, rights);
    tile.add(steps, lefts, [&](std::size_t j, std::size_t step) CAUCE_LANES {
      return hn::Mul(rights(j, step), load(weights, step));
    });
  };
  const std::size_t rest = rows % lanes<double>;
  add(rows / lanes<double>, [&](const double* cells, std::size_t step)
                                CAUCE_LANES { return hn::LoadU(d, cells + step * lanes<double>); });
  add(rest > 0 ? 1 : 0,
      [&](const double* cells, std::size_t) CAUCE_LANES { return hn::LoadN(d, cells + rows - rest, rest); });
  return tile;
}

void add_products(ColumnStarts left, ColumnStarts right, std::size_t rows, const double* weights,
                  bool triangle, double* out) {
  in_tiles<tile_vectors>(0, right.size(), [&](auto width, std::size_t first_j) CAUCE_LANES {
    in_tiles<4>(0, triangle ? first_j + width : left.size(),
                [&](auto height, std::size_t first_i) CAUCE_LANES {
                  column_products<height, width>(&left[first_i], &right[first_j], rows, weights)
                      .each([&](std::size_t i, std::size_t j, Vector<double> sum) CAUCE_LANES {
                        if (triangle && first_j + j < first_i + i) return;
                        out[(first_i + i) * right.size() + first_j + j] += hn::ReduceSum(Tag<double>{}, sum);
                      });
                });
  });
}

void project(ColumnStarts columns, std::size_t rows, const double* directions, const double* bias,
             std::span<double* const> out) {
  const Tag<double> d;
  const auto project_rows = [&](auto width, const auto& load, const auto& store) CAUCE_LANES {
    in_tiles<tile_rows>(0, out.size(), [&](auto height, std::size_t first) CAUCE_LANES {
      Tile<double, height, width> tile{[&](std::size_t j, std::size_t) CAUCE_LANES {
        return hn::Set(d, bias != nullptr ? bias[first + j] : 0);
      }};
      tile.add(columns.size(), RowCells<double>{directions + first * columns.size(), columns.size()},
               [&](std::size_t vector, std::size_t i) CAUCE_LANES { return load(columns[i], vector); });
      tile.each([&](std::size_t j, std::size_t vector, Vector<double> sum)
                    CAUCE_LANES { store(sum, out[first + j], vector); });
    });
  };
  in_tiles<tile_vectors>(0, rows / lanes<double>, [&](auto width, std::size_t first) CAUCE_LANES {
    project_rows(
        width,
        [&](const double* cells, std::size_t vector)
            CAUCE_LANES { return hn::LoadU(d, cells + (first + vector) * lanes<double>); },
        [&](Vector<double> sum, double* cells, std::size_t vector)
            CAUCE_LANES { hn::StoreU(sum, d, cells + (first + vector) * lanes<double>); });
  });
  const std::size_t rest = rows % lanes<double>;
  if (rest == 0) return;
  project_rows(
      std::integral_constant<std::size_t, 1>{},
      [&](const double* cells, std::size_t) CAUCE_LANES { return hn::LoadN(d, cells + rows - rest, rest); },
      [&](Vector<double> sum, double* cells, std::size_t)
          CAUCE_LANES { hn::StoreN(sum, d, cells + rows - rest, rest); });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
HWY_EXPORT(add_products);
HWY_EXPORT(project);

void multiply_rows(const float* rows, std::size_t count, const Panels<float>& weights, const float* bias,
                   float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(rows, count, weights, bias, out);
}

void multiply_rows(const double* rows, std::size_t count, const Panels<double>& weights, const double* bias,
                   double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(rows, count, weights, bias, out);
}

void add_cross_products(ColumnStarts left, ColumnStarts right, std::size_t rows, const double* weights,
                        double* out) {
  HWY_DYNAMIC_DISPATCH(add_products)(left, right, rows, weights, false, out);
}

void add_gram(ColumnStarts columns, std::size_t rows, const double* weights, double* out) {
  HWY_DYNAMIC_DISPATCH(add_products)(columns, columns, rows, weights, true, out);
}

void project_columns(ColumnStarts columns, std::size_t rows, const double* directions, const double* bias,
                     std::span<double* const> out) {
  HWY_DYNAMIC_DISPATCH(project)(columns, rows, directions, bias, out);
}

}  // namespace cauce
#endif
