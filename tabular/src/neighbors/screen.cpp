#include "neighbors/screen.hpp"

#include <cmath>
#include <numeric>

#include "kernels/split_features.hpp"

namespace cauce {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct Rounded {
  float start;
  float slack;
  float one;
};

/// Writes the point's centred coordinates as floats, `stride` apart. A point beyond the range of floats gets
/// zeros and an infinite slack, so that all its gaps are measured in doubles.
Rounded round_point(const Screen& screen, const Point& point, float* out, std::size_t stride) {
  const std::size_t depth = point.coordinates.size();
  const auto sum_of = [&](auto term) {
    return std::transform_reduce(point.coordinates.begin(), point.coordinates.end(), screen.centre.begin(),
                                 0.0, std::plus{},
                                 [term](double x, double centre) { return term(x - centre); });
  };
  const auto ones = static_cast<double>(count_ones(point.codes));
  const double one = ones > 0 ? point.factor : 0;
  double start = 0;
  double norm = 0;
  if (screen.manhattan) {
    start = ones * one + sum_of(std::identity{});
    norm = ones * one + sum_of([](double x) { return std::abs(x); });
  } else {
    // A row with no direction acts as a unit vector along an axis of its own.
    start = norm = ones * one * one + sum_of([](double x) { return x * x; }) + (point.factor == 0 ? 1 : 0);
  }

  const bool in_range = norm < 1e30;
  for (std::size_t axis = 0; axis < depth; ++axis) {
    out[axis * stride] = in_range ? static_cast<float>(point.coordinates[axis] - screen.centre[axis]) : 0;
  }
  if (!in_range) return {-infinity, infinity, 0};
  // Each step rounds a partial sum that is at most three times the two norms. The constant covers underflow.
  const auto steps = static_cast<double>(depth + point.codes.size() + 8);
  const double slack = steps * (3 * norm * 0x1p-24 + 1e-30);
  return {static_cast<float>(start - slack), static_cast<float>(slack), static_cast<float>(one)};
}

}  // namespace

Screen::Screen(const Points& points)
    : manhattan{points.metric() == Distance::manhattan},
      centre{points.middle()},
      numbers{points.size(), points.depth()},
      codes{points.size(), points.code_depth()},
      starts(numbers.padded_size(), infinity),
      slacks(numbers.padded_size()),
      ones(numbers.padded_size()) {
  parallel_blocks(points.size(), 2048, [&](std::size_t begin, std::size_t end) {
    std::vector<double> scratch(points.depth());
    for (std::size_t row = begin; row < end; ++row) {
      const Point point = points.at(row, scratch.data());
      const Rounded rounded = round_point(*this, point, &numbers.at(row, 0), panel_width<float>);
      starts[row] = rounded.start;
      slacks[row] = rounded.slack;
      ones[row] = rounded.one;
      for (std::size_t i = 0; i < point.codes.size(); ++i)
        codes.at(row, i) = packed_code<float>(point.codes[i]);
    }
  });
}

ScreenQueries::ScreenQueries(const Points& points, std::size_t count, std::size_t k)
    : numbers(count * points.depth()), codes(count * points.code_depth()), ones(count), bounds(count) {
  shortlists.reserve(count);
  while (shortlists.size() < count) shortlists.emplace_back(points, k);
}

void Screen::search(std::span<const Point> queries, ScreenQueries& block, std::span<Match> nearest) const {
  const std::size_t k = nearest.size() / queries.size();
  std::ranges::fill(block.bounds, infinity);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Rounded rounded = round_point(*this, queries[i], block.numbers.data() + i * numbers.depth(), 1);
    std::ranges::copy(queries[i].codes, block.codes.data() + i * codes.depth());
    block.ones[i] = manhattan ? -2 : -2 * rounded.one;
    block.shortlists[i].start(queries[i], rounded.slack, nearest.subspan(i * k, k));
  }
  if (!manhattan) {
    for (float& number : block.numbers) number *= -2;
  }
  scan(*this, block);
  for (Shortlist& shortlist : block.shortlists) shortlist.settle();
}

}  // namespace cauce
