// The candidates that a search has finished, in the order in which it drew them.
#pragma once

#include <cauce/tabular/search.hpp>

#include "candidate.hpp"
#include "trial.hpp"

namespace cauce::search {

struct Finished {
  Point point;
  Candidate candidate;
  Trial trial;
};

/// The mean by the metric at `position` of `metric_count`; NaN if the trial failed.
double mean_score(const Trial& trial, std::size_t position, std::size_t metric_count);

/// The positions of the candidates, best first. Failures and NaN come last, and equals keep their order.
Rows ranking(std::span<const Finished> finished, std::span<const Scorer> metrics);

/// Throws DataError if no candidate has a score, and otherwise warns of those that failed.
SearchResults results_of(std::span<const Finished> finished, std::span<const Scorer> metrics);

}  // namespace cauce::search
