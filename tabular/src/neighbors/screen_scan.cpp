// The hot loop of brute-force search. Scores stay in registers unless one of them beats its query's bound.
#include <bit>

#include "neighbors/screen.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbors/screen_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/dot_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

/// |a - b| is a + b - 2 min(a, b), and only the last part depends on both.
struct SubtractOverlap {
  HWY_INLINE Vector<float> operator()(Vector<float> left, Vector<float> right, Vector<float> sum) const {
    return hn::MulAdd(hn::Min(left, right), hn::Set(Tag<float>{}, -2), sum);
  }
};

/// Offers a query the rows from `first_row` on whose scores are below its bound.
HWY_NOINLINE void offer_rows(const Screen& screen, ScreenQueries& queries, std::size_t query,
                             std::size_t first_row, std::span<const float> scores) {
  Shortlist& shortlist = queries.shortlists[query];
  for (auto passed = bits_up_to(scores, shortlist.bound()); passed != 0; passed &= passed - 1) {
    const std::size_t i = std::countr_zero(passed);
    shortlist.offer(first_row + i, scores[i], scores[i] + 2 * screen.slacks[first_row + i]);
  }
  queries.bounds[query] = shortlist.bound();
}

template <std::size_t Height, std::size_t Width, class Term>
HWY_INLINE Tile<float, Height, Width> score(const Screen& screen, const ScreenQueries& queries,
                                            std::size_t first_query, std::size_t vector) {
  const Tag<float> d;
  const auto of_rows = [&](const std::vector<float>& values, std::size_t column)
                           CAUCE_LANES { return hn::LoadU(d, &values[(vector + column) * lanes<float>]); };
  const auto add = [&](auto& tile, const std::vector<float>& left, const Panels<float>& right,
                       auto term) CAUCE_LANES {
    tile.add(right.depth(), RowCells<float>{left.data() + first_query * right.depth(), right.depth()},
             PanelCells<float, Width>{right, vector}, term);
  };
  Tile<float, Height, Width> tile{[&](std::size_t, std::size_t column)
                                      CAUCE_LANES { return of_rows(screen.starts, column); }};
  if (HWY_UNLIKELY(screen.codes.depth() > 0)) {
    Tile<float, Height, Width> matches;
    add(matches, queries.codes, screen.codes, AddMatch{});
    matches.each([&](std::size_t row, std::size_t column, Vector<float> count) CAUCE_LANES {
      tile.sums[row][column] =
          hn::MulAdd(hn::Mul(count, of_rows(screen.ones, column)),
                     hn::Set(d, queries.ones[first_query + row]), of_rows(screen.starts, column));
    });
  }
  add(tile, queries.numbers, screen.numbers, Term{});
  return tile;
}

template <std::size_t Height, std::size_t Width, class Term>
HWY_INLINE void scan_tile(const Screen& screen, ScreenQueries& queries, std::size_t first_query,
                          std::size_t vector) {
  const Tag<float> d;
  const auto tile = score<Height, Width, Term>(screen, queries, first_query, vector);
  HWY_ALIGN float scores[Height][Width * lanes<float>];
  unsigned hits = 0;
  unrolled<Height>([&](std::size_t row) CAUCE_LANES {
    Vector<float> lowest = tile.sums[row][0];
    unrolled<Width - 1>([&](std::size_t column)
                            CAUCE_LANES { lowest = hn::Min(lowest, tile.sums[row][column + 1]); });
    if (HWY_LIKELY(hn::AllFalse(d, hn::Lt(lowest, hn::Set(d, queries.bounds[first_query + row]))))) return;
    unrolled<Width>([&](std::size_t column) CAUCE_LANES {
      hn::Store(tile.sums[row][column], d, &scores[row][column * lanes<float>]);
    });
    hits |= 1U << row;
  });
  for (; hits != 0; hits &= hits - 1) {
    const std::size_t row = std::countr_zero(hits);
    offer_rows(screen, queries, first_query + row, vector * lanes<float>, scores[row]);
  }
}

template <class Term>
void scan_with(const Screen& screen, ScreenQueries& queries) {
  in_tiles<tile_vectors>(
      0, screen.starts.size() / lanes<float>, [&](auto width, std::size_t vector) CAUCE_LANES {
        in_tiles<tile_rows>(0, queries.bounds.size(), [&](auto height, std::size_t first_query) CAUCE_LANES {
          scan_tile<height, width, Term>(screen, queries, first_query, vector);
        });
      });
}

void scan_rows(const Screen& screen, ScreenQueries& queries) {
  if (screen.manhattan) return scan_with<SubtractOverlap>(screen, queries);
  scan_with<AddProduct>(screen, queries);
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(scan_rows);

void scan(const Screen& screen, ScreenQueries& queries) { HWY_DYNAMIC_DISPATCH(scan_rows)(screen, queries); }

}  // namespace cauce
#endif
