#include "column_watch.hpp"

#include <cauce/core/ascii.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profiling.hpp"
#include "value_range.hpp"

namespace cauce {
namespace {

constexpr std::size_t most_new_levels = 1000;
/// The least difference in a share that is worth a report, however many rows prove it.
constexpr double least_gap = 0.1;

/// The scale of the chance differences between a share in one sample and in another.
double noise(std::size_t first_size, std::size_t second_size) {
  return std::sqrt(1.0 / first_size + 1.0 / second_size);
}

/// Kolmogorov's distance between two samples of one distribution exceeds this many times `noise` once in
/// 100,000 trials.
constexpr double rare_distance = 2.47;

std::string rows_text(std::size_t count) { return fmt::format("{} row{}", count, count == 1 ? "" : "s"); }

/// The mean of `term` over the quantiles' positions, but for the tails, which one row can move.
template <class Term>
double inner_mean(Term term) {
  constexpr std::size_t tail = 2;
  double sum = 0;
  for (std::size_t step = tail; step <= ColumnProfile::steps - tail; ++step) sum += term(step);
  return sum / (ColumnProfile::steps + 1 - 2 * tail);
}

}  // namespace

void ColumnWatch::add(const Column& column, std::span<const Pick> picks) {
  rows_ += column.size();
  missing_ += column.missing_count();
  if (field_.type == ColumnType::category) count_new_levels(column);
  if (!profile_.quantiles.empty()) count_far_values(column);
  if (profile_.quantiles.empty() && profile_.level_shares.empty()) return;
  for (const auto [row, slot] : picks) {
    sample_.resize(std::max(sample_.size(), slot + 1));
    sample_[slot] = sampled_cell(column, row);
  }
}

double ColumnWatch::sampled_cell(const Column& column, std::size_t row) const {
  double cell = missing_number;
  if (is_numeric(field_.type)) return column.numbers(row, {&cell, 1})[0];
  const Code code = column.codes()[row];
  return code == missing_code ? cell : std::min<std::size_t>(code, field_.levels.size());
}

void ColumnWatch::count_new_levels(const Column& column) {
  const Dictionary& levels = column.levels();
  if (levels.size() == field_.levels.size()) return;
  for (const Code code : column.codes()) {
    if (std::cmp_less(code, field_.levels.size())) continue;
    ++strange_rows_;
    if (new_levels_.size() < most_new_levels || new_levels_.contains(levels[code]))
      ++new_levels_[levels[code]];
  }
}

void ColumnWatch::count_far_values(const Column& column) {
  const double width = profile_.quantiles.back() - profile_.quantiles.front();
  const auto is_far = [&](double cell) {
    return cell < profile_.quantiles.front() - width || cell > profile_.quantiles.back() + width;
  };
  if (const auto [least, greatest] = range_of(column); !is_far(least) && !is_far(greatest)) return;
  for (const double cell : column.numbers()) {
    if (is_far(cell) && strange_rows_++ == 0) first_far_value_ = cell;
  }
}

Finding ColumnWatch::finding(InputChange change, double size, std::string_view what) const {
  return {field_.name, change, size, fmt::format("column '{}' {}", field_.name, what)};
}

std::optional<Finding> ColumnWatch::new_categories() const {
  if (strange_rows_ == 0) return std::nullopt;
  std::vector<std::pair<std::string, std::size_t>> levels{new_levels_.begin(), new_levels_.end()};
  std::ranges::stable_sort(levels, std::greater{}, [](const auto& level) { return level.second; });
  Names listed;
  std::size_t other_rows = strange_rows_;
  for (const auto& [level, count] : std::span{levels}.first(std::min<std::size_t>(levels.size(), 5))) {
    listed.push_back(fmt::format("'{:.60}' in {}", level, rows_text(count)));
    other_rows -= count;
  }
  if (other_rows > 0) listed.push_back("others in " + rows_text(other_rows));
  Finding found = finding(InputChange::new_categories, strange_rows_,
                          fmt::format("has {}, which training did not have", fmt::join(listed, ", ")));
  found.levels = std::move(levels);
  return found;
}

std::optional<Finding> ColumnWatch::far_values() const {
  if (strange_rows_ == 0) return std::nullopt;
  return finding(InputChange::out_of_range, strange_rows_,
                 fmt::format("has {} far outside the training range of {:.6g} to {:.6g}, such as {:.6g}",
                             rows_text(strange_rows_), profile_.quantiles.front(), profile_.quantiles.back(),
                             first_far_value_));
}

std::optional<Finding> ColumnWatch::more_missing() const {
  if (training_rows_ == 0 || missing_ == 0) return std::nullopt;
  const double before = profile_.missing_share;
  const double now = static_cast<double>(missing_) / rows_;
  const double pooled = (before * training_rows_ + missing_) / (training_rows_ + rows_);
  const double deviation = std::sqrt(pooled * (1 - pooled)) * noise(training_rows_, rows_);
  if (now - before <= std::max(least_gap, 4.5 * deviation)) return std::nullopt;
  return finding(
      InputChange::missing_share, now,
      fmt::format("is missing in {:.0f}% of the rows, against {:.0f}% in training", 100 * now, 100 * before));
}

std::optional<Finding> ColumnWatch::other_unit(std::span<const double> sorted) const {
  const std::vector<double>& before = profile_.quantiles;
  const std::vector<double> now = quantiles_of(sorted);
  const double median = before[ColumnProfile::steps / 2];
  const double spread = inner_mean([&](std::size_t step) { return std::abs(before[step] - median); });
  const double tolerance = spread * (0.15 + 2 * noise(profile_.sample_size, sorted.size()));
  const auto explains = [&](double factor, double offset) {
    const auto error = [&](std::size_t step) {
      return std::abs((now[step] - offset) / factor - before[step]);
    };
    return inner_mean(error) < tolerance;
  };
  if (explains(1.8, 32))
    return finding(InputChange::unit, 1.8, "may have changed its unit, as from °C to °F");
  if (explains(1 / 1.8, -32 / 1.8))
    return finding(InputChange::unit, 1 / 1.8, "may have changed its unit, as from °F to °C");
  const double factor = inner_mean([&](std::size_t step) { return std::abs(now[step]); }) /
                        inner_mean([&](std::size_t step) { return std::abs(before[step]); });
  constexpr double least_factor = 1.5;
  if (std::max(factor, 1 / factor) < least_factor || !explains(factor, 0)) return std::nullopt;
  return finding(InputChange::unit, factor,
                 fmt::format("may have changed its unit: its values are about {:g} times those of training",
                             parse_number<double>(fmt::format("{:.2g}", factor)).value_or(factor)));
}

std::optional<Finding> ColumnWatch::moved_numbers(std::span<const double> sorted) const {
  // Ties leave the training share at a quantile open, so only what it cannot be counts as distance.
  double distance = 0;
  for (std::size_t step = 0; step < profile_.quantiles.size(); ++step) {
    const double share = static_cast<double>(step) / ColumnProfile::steps;
    const auto [first, last] = std::ranges::equal_range(sorted, profile_.quantiles[step]);
    const double size = sorted.size();
    distance =
        std::max({distance, (first - sorted.begin()) / size - share, share - (last - sorted.begin()) / size});
  }
  if (distance <= std::max(least_gap, rare_distance * noise(profile_.sample_size, sorted.size())))
    return std::nullopt;
  if (std::optional<Finding> unit = other_unit(sorted)) return unit;
  return finding(
      InputChange::drift, distance,
      fmt::format("has drifted by {:.2f}: its median is {:.4g}, against {:.4g} in training", distance,
                  sorted[sorted.size() / 2], profile_.quantiles[ColumnProfile::steps / 2]));
}

std::optional<Finding> ColumnWatch::moved_levels(std::span<const double> codes) const {
  std::vector<double> gaps(profile_.level_shares.size() + 1);  // The last is for new levels.
  std::ranges::transform(profile_.level_shares, gaps.begin(), std::negate{});
  for (const double code : codes) gaps[code] += 1.0 / codes.size();
  const double distance = std::accumulate(gaps.begin(), gaps.end(), 0.0,
                                          [](double sum, double gap) { return sum + std::abs(gap); }) /
                          2;
  // Unlike Kolmogorov's, this distance grows by chance with the number of levels.
  const double chance = std::max(rare_distance, 0.4 * std::sqrt(gaps.size()) + 1.4);
  if (distance <= std::max(least_gap, chance * noise(profile_.sample_size, codes.size())))
    return std::nullopt;
  gaps.pop_back();
  const std::size_t level =
      std::ranges::max_element(gaps, {}, [](double gap) { return std::abs(gap); }) - gaps.begin();
  const double before = profile_.level_shares[level];
  return finding(
      InputChange::drift, distance,
      fmt::format("has drifted by {:.2f}: '{:.60}' is {:.0f}% of its values, against {:.0f}% in training",
                  distance, field_.levels[level], 100 * std::abs(before + gaps[level]), 100 * before));
}

void ColumnWatch::report(std::vector<Finding>& findings) const {
  const auto add_any = [&](std::optional<Finding> found) {
    if (found) findings.push_back(*std::move(found));
  };
  const bool has_levels = field_.type == ColumnType::category;
  add_any(has_levels ? new_categories() : far_values());
  add_any(more_missing());
  std::vector<double> values = sample_;
  std::erase_if(values, [](double cell) { return std::isnan(cell); });
  std::ranges::sort(values);
  if (!values.empty()) add_any(has_levels ? moved_levels(values) : moved_numbers(values));
}

}  // namespace cauce
