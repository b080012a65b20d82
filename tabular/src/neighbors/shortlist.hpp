// Turns a stream of rows with bounds on their gaps into the exact nearest ones.
#pragma once

#include "neighbors/nearest.hpp"
#include "neighbors/points.hpp"

namespace cauce {

/// The rows that may be among one query's nearest. Rows must be offered in order.
///
/// A row's score is its gap less a constant of the query. The true score is at least `low - slack`, and at
/// most `high + slack`, so a row can be dropped once k others are sure to beat it.
class Shortlist {
 public:
  /// Has room for the `k` nearest of `points`.
  Shortlist(const Points& points, std::size_t k);

  /// Starts on a query. `nearest` holds k default matches, and ends as a heap of the answer.
  void start(const Point& query, float slack, std::span<Match> nearest);

  /// Only a row whose `low` is below this is worth offering.
  float bound() const { return bound_; }
  void offer(std::uint32_t row, float low, float high);
  /// Measures the rows that are still in the running.
  void settle();

 private:
  struct Candidate {
    float low;
    std::uint32_t row;
  };

  void drop_beaten();

  const Points* points_;
  Point query_{};
  float slack_ = 0;
  float bound_ = 0;
  std::span<Match> nearest_;
  std::vector<float> highs_;  // A heap of the k lowest.
  std::vector<Candidate> candidates_;
};

}  // namespace cauce
