#include "svm/linear_rows.hpp"

#include "kernels/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/linear_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// Calls `visit(feature)` for each coded feature in which the point has a 1.
template <class Visit>
HWY_INLINE void each_one(const KernelPoints& points, Index row, const Visit& visit) {
  for (std::size_t column = 0; const Code code : points.codes_of(row)) {
    if (code != missing_code) visit(points.level_starts[column] + code);
    ++column;
  }
}

void multiply_some(const KernelPoints& points, std::span<const Index> rows, const double* weights,
                   double intercept, double* out) {
  const Tag<double> d;
  const std::size_t depth = points.depth;
  const std::size_t rest = depth % lanes<double>;
  in_tiles<4>(0, rows.size(), [&](auto height, std::size_t first) CAUCE_LANES {
    const auto cells = [&](std::size_t i) { return points.numbers.data() + rows[first + i] * depth; };
    Tile<double, height, 1> tile;
    tile.add(
        depth / lanes<double>,
        [&](std::size_t i, std::size_t step)
            CAUCE_LANES { return hn::LoadU(d, cells(i) + step * lanes<double>); },
        [&](std::size_t, std::size_t step)
            CAUCE_LANES { return hn::LoadU(d, weights + step * lanes<double>); });
    tile.each([&](std::size_t i, std::size_t, Vector<double> sum) CAUCE_LANES {
      sum = hn::MulAdd(hn::LoadN(d, cells(i) + depth - rest, rest),
                       hn::LoadN(d, weights + depth - rest, rest), sum);
      out[first + i] = intercept + hn::ReduceSum(d, sum);
    });
  });
  for (std::size_t i = 0; points.code_depth() > 0 && i < rows.size(); ++i) {
    each_one(points, rows[i], [&](std::size_t feature) { out[i] += weights[feature]; });
  }
}

void add_some(const KernelPoints& points, std::span<const Index> rows, const double* factors,
              double* HWY_RESTRICT sums) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span<const double> numbers = points.numbers_of(rows[i]);
    for (std::size_t j = 0; j < numbers.size(); ++j) sums[j] += factors[i] * numbers[j];
    each_one(points, rows[i], [&](std::size_t feature) { sums[feature] += factors[i]; });
    sums[points.feature_count()] += factors[i];
  }
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {
namespace {

/// Lets `add(begin, end, sums)` add up parts of the rows in parallel. The parts do not depend on the threads.
template <class Add>
std::vector<double> sum_in_parts(std::size_t rows, std::size_t rows_per_part, std::size_t size,
                                 const Add& add) {
  const std::size_t count = std::clamp<std::size_t>(rows / rows_per_part, 1, 16);
  std::vector<std::vector<double>> parts(count);
  parallel_for(count, [&](std::size_t part) {
    parts[part].resize(size);
    add(rows * part / count, rows * (part + 1) / count, parts[part].data());
  });
  for (std::size_t part = 1; part < count; ++part)
    std::ranges::transform(parts[0], parts[part], parts[0].begin(), std::plus{});
  return std::move(parts[0]);
}

}  // namespace

HWY_EXPORT(multiply_some);
HWY_EXPORT(add_some);

void multiply_points(const KernelPoints& points, std::span<const Index> rows, const double* weights,
                     double intercept, double* out) {
  const auto multiply = [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(multiply_some)(points, rows.subspan(begin, end - begin), weights, intercept,
                                        out + begin);
  };
  const std::size_t block = 1 + (1 << 17) / (points.depth + 8);
  // A Predictor's row must not allocate, as sharing work does.
  rows.size() <= block ? multiply(0, rows.size()) : parallel_blocks(rows.size(), block, multiply);
}

std::vector<double> sum_of_rows(const KernelPoints& points, std::span<const Index> rows,
                                std::span<const double> factors) {
  const std::size_t size = points.feature_count() + 1;
  return sum_in_parts(rows.size(), 1 + ((1 << 17) + 8 * size) / (points.depth + 8), size,
                      [&](std::size_t begin, std::size_t end, double* sums) {
                        HWY_DYNAMIC_DISPATCH(add_some)(points, rows.subspan(begin, end - begin),
                                                       factors.data() + begin, sums);
                      });
}

std::vector<double> gram_of_rows(const KernelPoints& points, std::span<const Index> rows,
                                 std::span<const double> factors) {
  constexpr std::size_t block_rows = 248;  // Not a power of two, so that the columns share no cache sets.
  const std::size_t width = points.depth + 1;
  return sum_in_parts(rows.size(), 4 * block_rows, width * width,
                      [&](std::size_t begin, std::size_t end, double* gram) {
                        const Buffer<double> cells{width * block_rows};
                        std::fill_n(&cells[points.depth * block_rows], block_rows, 1);
                        std::vector<const double*> columns(width);
                        for (std::size_t j = 0; j < width; ++j) columns[j] = &cells[j * block_rows];
                        for (std::size_t first = begin; first < end; first += block_rows) {
                          const std::size_t count = std::min(block_rows, end - first);
                          for (std::size_t i = 0; i < count; ++i) {
                            for (std::size_t j = 0; const double number : points.numbers_of(rows[first + i]))
                              cells[j++ * block_rows + i] = number;
                          }
                          add_gram(columns, count, &factors[first], gram);
                        }
                      });
}

}  // namespace cauce
#endif
