// Brute-force search: floats rule out nearly every row, with a proven margin, and doubles rank the rest.
#pragma once

#include "kernels/panels.hpp"
#include "neighbors/shortlist.hpp"

namespace cauce {

struct ScreenQueries;

/// Points as centred floats. For a row p and a query q it computes the gap less the query's own part:
/// |p|^2 - 2 p.q, or for Manhattan sum(p) - 2 sum(min(p, q)).
struct Screen {
  explicit Screen(const Points& points);

  /// Fills a heap in `nearest` for each query. The heaps are equally long, and start as default matches.
  void search(std::span<const Point> queries, ScreenQueries& block, std::span<Match> nearest) const;

  bool manhattan;
  std::vector<double> centre;
  Panels<float> numbers;
  Panels<float> codes;
  std::vector<float> starts;  ///< Each row's own part of the score, less its slack.
  std::vector<float> slacks;  ///< Each row's share of the bound on rounding.
  std::vector<float> ones;    ///< Each row's coordinate for a one-hot 1.
};

/// A block of queries as the left operand of the tiles, times -2 where that saves a step.
struct ScreenQueries {
  /// Room for `count` queries, each of the `k` nearest `points`.
  ScreenQueries(const Points& points, std::size_t count, std::size_t k);

  std::vector<float> numbers;
  std::vector<float> codes;
  std::vector<float> ones;
  std::vector<float> bounds;  ///< A copy of each shortlist's bound.
  std::vector<Shortlist> shortlists;
};

/// Offers each shortlist the rows whose score is below its bound.
void scan(const Screen& screen, ScreenQueries& queries);

}  // namespace cauce
