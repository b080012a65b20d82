/// How much of a score is the luck of the test rows.
///
///     const Outcomes forest = outcomes_of(forest_model, test);
///     fmt::print("{}\n", bootstrap_interval("log_loss", forest));
///     fmt::print("{}\n", compare("log_loss", forest, outcomes_of(linear_model, test)));
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/tabular/scorer.hpp>

namespace cauce {

/// How to resample. Rows are drawn with replacement or, if the task has groups, whole groups.
struct BootstrapOptions {
  std::size_t resamples = 1000;  ///< How many samples are drawn.
  double confidence = 0.95;      ///< The share of them that the interval covers.
  Seed seed = 0;                 ///< Seeds the draws.

  /// Declares the options.
  void declare(Options& options);
};

/// A value, and the range in which other rows like these would put it.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The metric and its percentile interval. Samples on which it is NaN are left out.
Interval bootstrap_interval(const Scorer& metric, const Outcomes& outcomes,
                            const BootstrapOptions& options = {});

/// Two estimators on the same rows.
struct Comparison {
  std::string metric;  ///< What they were scored by.
  double first = 0;    ///< The first one's score.
  double second = 0;   ///< The second one's.
  Interval lead = {};  ///< By how much the first is better; negative if it is worse.

  /// Whether the interval leaves it open which is better.
  bool is_noise() const { return !(lead.low > 0 || lead.high < 0); }
};

/// Scores both on the same samples, so that rows that are hard for both cancel out. Throws DataError unless
/// they are outcomes of the same rows.
Comparison compare(const Scorer& metric, const Outcomes& first, const Outcomes& second,
                   const BootstrapOptions& options = {});

/// The interval in words. It lets fmt print one.
std::string format_as(const Interval& interval);
/// The verdict in words. It lets fmt print one.
std::string format_as(const Comparison& comparison);

}  // namespace cauce
