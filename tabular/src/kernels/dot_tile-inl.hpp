// The register tile behind every block of dot products. Include it after <hwy/highway.h>, in a file that
// Highway compiles once for each instruction set.
#if defined(CAUCE_DOT_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_DOT_TILE_INL
#undef CAUCE_DOT_TILE_INL
#else
#define CAUCE_DOT_TILE_INL
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "kernels/panels.hpp"

/// Goes after the parameters of a lambda that handles vectors.
#undef CAUCE_LANES
#define CAUCE_LANES HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The widest vector that fits a panel.
template <class T>
using Tag = hn::CappedTag<T, panel_width<T>>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<T>{});

/// The largest tile that leaves registers for its operands.
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t tile_vectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;

/// Covers [begin, end) by calling `work(size, first)`, where `size` is a constant: Size, then its halves.
template <std::size_t Size, class Work>
HWY_INLINE void in_tiles(std::size_t begin, std::size_t end, const Work& work) {
  for (; begin + Size <= end; begin += Size) work(std::integral_constant<std::size_t, Size>{}, begin);
  if constexpr (Size > 1) in_tiles<Size / 2>(begin, end, work);
}

/// Calls `work(i)` for each i below Count, unrolled, so that arrays indexed by i stay in registers.
template <std::size_t Count, class Work>
HWY_INLINE void unrolled(const Work& work) {
  if constexpr (Count > 0) {
    unrolled<Count - 1>(work);
    work(Count - 1);
  }
}

/// A bit for each of up to 64 aligned values that is at most `limit`. They fill whole vectors.
template <class T>
HWY_INLINE std::uint64_t bits_up_to(std::span<const T> values, T limit) {
  const Tag<T> d;
  std::uint64_t all = 0;
  for (std::size_t i = 0; i < values.size(); i += lanes<T>) {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Le(hn::Load(d, &values[i]), hn::Set(d, limit)), bits);
    all |= std::uint64_t{bits[0] + 256U * bits[1]} << i;
  }
  return all;
}

/// Adds a product to a sum.
struct AddProduct {
  template <class V>
  HWY_INLINE V operator()(V left, V right, V sum) const {
    return hn::MulAdd(left, right, sum);
  }
};

/// Counts the lanes that are equal: the dot product of two one-hot columns.
struct AddMatch {
  template <class V>
  HWY_INLINE V operator()(V left, V right, V sum) const {
    return hn::MaskedAddOr(sum, hn::Eq(left, right), sum, hn::Set(hn::DFromV<V>{}, 1));
  }
};

/// Height by Width vectors of running sums. Each lane adds its terms in order, so its bits do not depend on
/// the tile's shape or on its place in the tile.
template <class T, std::size_t Height, std::size_t Width>
struct Tile {
  Vector<T> sums[Height][Width];

  /// Starts each sum at `start(row, column)`.
  template <class Start>
  HWY_INLINE explicit Tile(const Start& start) {
    each([&](std::size_t row, std::size_t column, Vector<T>& sum) CAUCE_LANES { sum = start(row, column); });
  }
  /// Starts each sum at zero.
  HWY_INLINE Tile() : Tile{[](std::size_t, std::size_t) CAUCE_LANES { return hn::Zero(Tag<T>{}); }} {}

  /// Calls `visit(row, column, sum)` on each sum.
  template <class Visit>
  HWY_INLINE void each(const Visit& visit) {
    unrolled<Height>([&](std::size_t row) CAUCE_LANES {
      unrolled<Width>([&](std::size_t column) CAUCE_LANES { visit(row, column, sums[row][column]); });
    });
  }

  /// Adds the term of `left(row, step)` and `right(column, step)` for each step below `steps`.
  template <class Left, class Right, class Term = AddProduct>
  HWY_INLINE void add(std::size_t steps, const Left& left, const Right& right, const Term& term = {}) {
    for (std::size_t step = 0; step < steps; ++step) {
      Vector<T> rights[Width];
      unrolled<Width>([&](std::size_t column) CAUCE_LANES { rights[column] = right(column, step); });
      unrolled<Height>([&](std::size_t row) CAUCE_LANES {
        const Vector<T> factor = left(row, step);
        unrolled<Width>([&](std::size_t column) CAUCE_LANES {
          sums[row][column] = term(factor, rights[column], sums[row][column]);
        });
      });
    }
  }
};

/// A tile's left operand: each cell of row-major rows, in every lane.
template <class T>
struct RowCells {
  const T* first;
  std::size_t stride;

  HWY_INLINE Vector<T> operator()(std::size_t row, std::size_t step) const {
    return hn::Set(Tag<T>{}, first[row * stride + step]);
  }
};

/// A tile's right operand: Width vectors of packed points, from the vector at `first_vector` on.
template <class T, std::size_t Width>
struct PanelCells {
  const T* starts[Width];

  HWY_INLINE PanelCells(const Panels<T>& panels, std::size_t first_vector) {
    unrolled<Width>([&](std::size_t i)
                        CAUCE_LANES { starts[i] = &panels.at((first_vector + i) * lanes<T>, 0); });
  }
  HWY_INLINE Vector<T> operator()(std::size_t column, std::size_t step) const {
    return hn::Load(Tag<T>{}, starts[column] + step * panel_width<T>);
  }
};

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
