#include "svm/kernel_values.hpp"

#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/kernel_values.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

struct SubtractSquare {
  HWY_INLINE Vector<double> operator()(Vector<double> left, Vector<double> right, Vector<double> sum) const {
    const Vector<double> difference = hn::Sub(left, right);
    return hn::NegMulAdd(difference, difference, sum);
  }
};

/// Writes the sums that the kernel is a function of.
template <std::size_t Height, std::size_t Width, class Term>
HWY_INLINE void write_sums(const KernelPoints& points, const Index* rows, const PackedPoints& packed,
                           std::size_t first, double* const* out, std::size_t place) {
  const Tag<double> d;
  const std::size_t vector = first / lanes<double>;
  const auto offsets = [&](std::size_t row, std::size_t column) CAUCE_LANES {
    return hn::Add(hn::Set(d, points.offsets[rows[row]]),
                   hn::LoadU(d, &packed.offsets[first + column * lanes<double>]));
  };
  Tile<double, Height, Width> tile{offsets};
  if (HWY_UNLIKELY(packed.codes.depth() > 0)) {
    Tile<double, Height, Width> matches;
    matches.add(
        packed.codes.depth(),
        [&](std::size_t row, std::size_t step)
            CAUCE_LANES { return hn::Set(d, points.codes_of(rows[row])[step]); },
        PanelCells<double, Width>{packed.codes, vector}, AddMatch{});
    matches.each([&](std::size_t row, std::size_t column, Vector<double> count) CAUCE_LANES {
      tile.sums[row][column] = hn::MulAdd(count, hn::Set(d, points.space.match), offsets(row, column));
    });
  }
  const double* lefts[Height];
  unrolled<Height>([&](std::size_t row) CAUCE_LANES { lefts[row] = points.numbers_of(rows[row]).data(); });
  tile.add(
      points.depth,
      [&](std::size_t row, std::size_t step) CAUCE_LANES { return hn::Set(d, lefts[row][step]); },
      PanelCells<double, Width>{packed.numbers, vector}, Term{});
  tile.each([&](std::size_t row, std::size_t column, Vector<double> sum)
                CAUCE_LANES { hn::StoreU(sum, d, out[row] + place + column * lanes<double>); });
}

/// e^x for x up to a little over 0, within 1e-14. With no other range to cover, it takes half the steps of
/// Highway's Exp. The floor is far below any rounding, and keeps later products clear of slow subnormal
/// numbers.
HWY_INLINE Vector<double> exp_of_negative(Vector<double> x) {
  const Tag<double> d;
  const hn::RebindToUnsigned<Tag<double>> bits;
  constexpr std::size_t degree = 11;
  constexpr auto series = [] {
    std::array<double, degree + 1> coefficients{1};
    for (std::size_t n = 1; n <= degree; ++n) coefficients[n] = coefficients[n - 1] / n;
    return coefficients;
  }();
  // x is n ln 2 plus a small rest. Adding this constant rounds to a whole n and leaves it in the low bits.
  const Vector<double> rounder = hn::Set(d, 0x1.8p52);
  x = hn::Max(x, hn::Set(d, -300));
  const Vector<double> n = hn::MulAdd(x, hn::Set(d, std::numbers::log2e), rounder);
  const Vector<double> rest = hn::NegMulAdd(hn::Sub(n, rounder), hn::Set(d, std::numbers::ln2), x);
  Vector<double> sum = hn::Set(d, series[degree]);
  unrolled<degree>([&](std::size_t i)
                       CAUCE_LANES { sum = hn::MulAdd(sum, rest, hn::Set(d, series[degree - 1 - i])); });
  return hn::BitCast(d, hn::Add(hn::BitCast(bits, sum), hn::ShiftLeft<52>(hn::BitCast(bits, n))));
}

/// Turns sums into the kernel's values, in place.
HWY_INLINE void finish(const KernelSpace& space, std::span<double* const> rows, std::size_t count) {
  const Tag<double> d;
  const auto apply = [&](const auto& function) CAUCE_LANES {
    for (double* values : rows) {
      for (std::size_t i = 0; i < count; i += lanes<double>)
        hn::StoreU(function(hn::LoadU(d, values + i)), d, values + i);
    }
  };
  if (space.form != KernelForm::power_of_products)
    return apply([](Vector<double> sum) CAUCE_LANES { return exp_of_negative(sum); });
  apply([degree = space.degree](Vector<double> sum) CAUCE_LANES {
    Vector<double> power = sum;
    for (int i = 1; i < degree; ++i) power = hn::Mul(power, sum);
    return power;
  });
}

void write_values(const KernelPoints& points, std::span<const Index> rows, const PackedPoints& packed,
                  Stretch stretch, double* const* out) {
  const auto write = [&]<class Term>(Term) CAUCE_LANES {
    in_tiles<tile_vectors>(stretch.begin / lanes<double>, stretch.end / lanes<double>,
                           [&](auto width, std::size_t vector) CAUCE_LANES {
                             const std::size_t first = vector * lanes<double>;
                             in_tiles<tile_rows>(
                                 0, rows.size(), [&](auto height, std::size_t row) CAUCE_LANES {
                                   write_sums<height, width, Term>(points, &rows[row], packed, first,
                                                                   out + row, first - stretch.begin);
                                 });
                           });
  };
  points.space.form == KernelForm::exp_of_differences ? write(SubtractSquare{}) : write(AddProduct{});
  finish(points.space, {out, rows.size()}, stretch.end - stretch.begin);
}

/// Adds `terms[i][j - shift]` to position j of the sums.
void accumulate(std::span<const double* const> terms, std::size_t shift, Stretch stretch, const Sums& sums) {
  const Tag<double> d;
  in_tiles<tile_vectors>(
      stretch.begin / lanes<double>, stretch.end / lanes<double>,
      [&](auto width, std::size_t vector) CAUCE_LANES {
        const auto place = [&](std::size_t column) { return (vector + column) * lanes<double>; };
        in_tiles<3>(0, sums.totals.size(), [&](auto height, std::size_t first) CAUCE_LANES {
          Tile<double, height, width> tile{[&](std::size_t sum, std::size_t column) CAUCE_LANES {
            return hn::LoadU(d, sums.totals[first + sum] + place(column));
          }};
          tile.add(terms.size(),
                   RowCells<double>{sums.factors + first * sums.factor_stride, sums.factor_stride},
                   [&](std::size_t column, std::size_t i)
                       CAUCE_LANES { return hn::LoadU(d, terms[i] + (place(column) - shift)); });
          tile.each([&](std::size_t sum, std::size_t column, Vector<double> total)
                        CAUCE_LANES { hn::StoreU(total, d, sums.totals[first + sum] + place(column)); });
        });
      });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(write_values);
HWY_EXPORT(accumulate);

void write_kernel_values(const KernelPoints& points, std::span<const Index> rows, const PackedPoints& packed,
                         Stretch stretch, double* const* out) {
  HWY_DYNAMIC_DISPATCH(write_values)(points, rows, packed, stretch, out);
}

void add_terms(std::span<const double* const> terms, Stretch stretch, const Sums& sums) {
  constexpr std::size_t streams = 8;  // As many as the hardware prefetches well.
  for (std::size_t first = 0; first < terms.size(); first += streams) {
    HWY_DYNAMIC_DISPATCH(accumulate)(terms.subspan(first, std::min(streams, terms.size() - first)), 0,
                                     stretch, {sums.factors + first, sums.factor_stride, sums.totals});
  }
}

void add_kernel_values(const KernelPoints& points, std::span<const Index> rows, const PackedPoints& packed,
                       Stretch stretch, const Sums& sums) {
  // A block this size stays in the first cache between being written and being added.
  constexpr std::size_t height = 24;
  constexpr std::size_t width = 64;
  alignas(64) double block[height][width];
  std::array<double*, height> values{};
  std::ranges::copy(block, values.begin());
  for (std::size_t begin = stretch.begin; begin < stretch.end; begin += width) {
    const Stretch part{begin, std::min(begin + width, stretch.end)};
    for (std::size_t first = 0; first < rows.size(); first += height) {
      const std::size_t count = std::min(height, rows.size() - first);
      write_kernel_values(points, rows.subspan(first, count), packed, part, values.data());
      HWY_DYNAMIC_DISPATCH(accumulate)({values.data(), count}, begin, part,
                                       {sums.factors + first, sums.factor_stride, sums.totals});
    }
  }
}

void add_kernel_sums(const KernelPoints& points, std::span<const Index> rows, const double* factors,
                     const PackedPoints& packed, double* totals) {
  in_stretches(packed.padded_size(), rows.size() * (points.depth + 20), [&](Stretch stretch) {
    add_kernel_values(points, rows, packed, stretch, {factors, 0, {&totals, 1}});
  });
}

void in_stretches(std::size_t size, std::size_t cost_per_point, const std::function<void(Stretch)>& work) {
  const std::size_t length = 32 * std::clamp<std::size_t>(size / (128 * thread_count()), 1, 16);
  parallel_for(block_count(size, length), size * cost_per_point / 8,
               [&](std::size_t i) { work({i * length, std::min(size, (i + 1) * length)}); });
}

}  // namespace cauce
#endif
