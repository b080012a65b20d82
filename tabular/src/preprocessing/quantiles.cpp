#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "column_statistics.hpp"

namespace cauce {
namespace {

/// A place that is a whole number but for rounding must give that very value, or ties would break at random.
double snapped(double place) {
  return std::abs(place - std::round(place)) <= 0x1p-50 * place ? std::round(place) : place;
}

std::vector<double> plain_quantiles(const Column& column, const std::vector<double>& shares) {
  const Buffer<double> present{column.size()};
  std::size_t count = 0;
  for (const double value : column.numbers(0, present)) {
    present[count] = value;
    count += std::isnan(value) ? 0 : 1;
  }

  const bool sorts = shares.size() > 3;
  if (sorts) hwy::VQSort(present.data(), count, hwy::SortAscending{});
  std::vector<double> quantiles;
  for (const double share : shares) {
    const double place = snapped(share * (count - 1));
    const auto below = static_cast<std::size_t>(place);
    if (!sorts) hwy::VQSelect(present.data(), count, below, hwy::SortAscending{});
    double next = present[std::min(below + 1, count - 1)];
    if (!sorts && place > below) next = std::ranges::min(present.span(below + 1, count - below - 1));
    quantiles.push_back(std::lerp(present[below], next, place - below));
  }
  return quantiles;
}

/// Each value covers a stretch as long as its weight, and a quantile is the mean over one unit of that line.
std::vector<double> weighted_quantiles(const Column& column, std::span<const double> weights,
                                       const std::vector<double>& shares) {
  struct Stretch {
    double value;
    double end;
  };
  const double unit = std::min(1.0, std::ranges::min(weights));
  std::vector<Stretch> line;
  for (std::size_t row = 0; const double value : column.numbers()) {
    if (!std::isnan(value)) line.push_back({value, weights[row]});
    ++row;
  }
  std::ranges::sort(line, {}, &Stretch::value);
  for (std::size_t i = 1; i < line.size(); ++i) line[i].end += line[i - 1].end;

  std::vector<double> quantiles;
  for (const double share : shares) {
    const double start = snapped(share * (line.back().end - unit));
    const auto first = std::ranges::upper_bound(line.begin(), line.end() - 1, start, {}, &Stretch::end);
    const double spill = std::clamp((start + unit - first->end) / unit, 0.0, 1.0);
    quantiles.push_back(first + 1 == line.end() ? first->value
                                                : std::lerp(first->value, first[1].value, spill));
  }
  return quantiles;
}

}  // namespace

std::vector<double> quantiles_of(const Column& column, std::span<const double> weights,
                                 const std::vector<double>& shares) {
  if (column.missing_count() == column.size()) return std::vector<double>(shares.size());
  return weights.empty() ? plain_quantiles(column, shares) : weighted_quantiles(column, weights, shares);
}

std::vector<double> even_shares(std::size_t count) {
  std::vector<double> shares(count);
  for (std::size_t i = 0; i < count; ++i) shares[i] = static_cast<double>(i) / (count - 1);
  return shares;
}

}  // namespace cauce
