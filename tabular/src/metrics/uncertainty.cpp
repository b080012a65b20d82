#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/uncertainty.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "selection/inner_observer.hpp"

namespace cauce {
namespace {

/// Draws rows with replacement, or whole groups. Rows of weight 0 are never drawn.
class Resampler {
 public:
  explicit Resampler(const Outcomes& outcomes) {
    for (std::size_t row = 0; row < outcomes.rows(); ++row) {
      if (outcomes.weight(row) > 0) rows_.push_back(row);
    }
    const Array<Code>& groups = outcomes.groups;
    if (!groups.empty()) std::ranges::stable_sort(rows_, {}, [&](std::size_t row) { return groups[row]; });
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i == 0 || groups.empty() || groups[rows_[i]] != groups[rows_[i - 1]]) starts_.push_back(i);
    }
    starts_.push_back(rows_.size());
  }

  std::size_t units() const { return starts_.size() - 1; }

  Rows draw(Random random) const {
    Rows drawn;
    drawn.reserve(rows_.size());
    for (std::size_t draw = 0; draw < units(); ++draw) {
      const std::size_t unit = random.below(units());
      for (std::size_t i = starts_[unit]; i < starts_[unit + 1]; ++i) drawn.push_back(rows_[i]);
    }
    return drawn;
  }

 private:
  Rows rows_;
  Rows starts_;
};

Interval interval_of(double value, const Outcomes& outcomes, const BootstrapOptions& options,
                     const std::function<double(const Rows&)>& statistic) {
  validate_options("the bootstrap", options);
  const Resampler resampler{outcomes};
  if (resampler.units() < 2) {
    warn("an interval needs two rows or groups, or more");
    return {value, missing_number, missing_number};
  }
  std::vector<double> values(options.resamples);
  InnerObserver quiet{InnerObserver::Warnings::dropped};  // A sample's oddities are not the data's.
  const ObserverScope scope{quiet};
  parallel_for(values.size(), [&](std::size_t i) {
    throw_if_cancelled();
    values[i] = statistic(resampler.draw(Random{options.seed}.split(i)));
  });
  std::erase_if(values, [](double each) { return std::isnan(each); });
  if (values.empty()) return {value, missing_number, missing_number};
  std::ranges::sort(values);
  const auto tail = static_cast<std::size_t>((1 - options.confidence) / 2 * (values.size() - 1));
  return {value, values[tail], values[values.size() - 1 - tail]};
}

bool have_the_same_truth(const Outcomes& first, const Outcomes& second) {
  return std::ranges::equal(first.targets, second.targets) &&
         std::ranges::equal(first.weights, second.weights) &&
         Column::of_codes(first.truth, first.labels) == Column::of_codes(second.truth, second.labels);
}

}  // namespace

void BootstrapOptions::declare(Options& options) {
  options.add("resamples", resamples, at_least(10).up_to(1e7), "How many samples are drawn");
  options.add("confidence", confidence, above(0).below(1), "The share of them that the interval covers");
  options.add("seed", seed, "Seeds the draws");
}

Interval bootstrap_interval(const Scorer& metric, const Outcomes& outcomes, const BootstrapOptions& options) {
  return interval_of(metric(outcomes), outcomes, options,
                     [&](const Rows& rows) { return metric(outcomes.take(rows)); });
}

Comparison compare(const Scorer& metric, const Outcomes& first, const Outcomes& second,
                   const BootstrapOptions& options) {
  if (!have_the_same_truth(first, second))
    throw DataError{"a comparison needs the outcomes of the same rows, in the same order"};
  Comparison result{metric.name(), metric(first), metric(second)};
  result.lead = interval_of(metric.lead(result.first, result.second), first, options, [&](const Rows& rows) {
    return metric.lead(metric(first.take(rows)), metric(second.take(rows)));
  });
  return result;
}

std::string format_as(const Interval& interval) {
  return fmt::format("{:.5g} ({:.5g} to {:.5g})", interval.value, interval.low, interval.high);
}

std::string format_as(const Comparison& comparison) {
  const auto& [metric, first, second, lead] = comparison;
  const std::string_view verdict = lead.low > 0 ? "the first is better" : "the second is better";
  return fmt::format("{} {:.5g} against {:.5g}, a lead of {}: {}", metric, first, second, lead,
                     comparison.is_noise() ? "the difference may be noise" : verdict);
}

}  // namespace cauce
