#include "neighbors/shortlist.hpp"

#include <algorithm>

namespace cauce {

Shortlist::Shortlist(const Points& points, std::size_t k) : points_{&points}, highs_(k) {
  candidates_.reserve(3 * k + 64);
}

void Shortlist::start(const Point& query, float slack, std::span<Match> nearest) {
  query_ = query;
  slack_ = slack;
  nearest_ = nearest;
  bound_ = std::numeric_limits<float>::infinity();
  std::ranges::fill(highs_, bound_);
}

void Shortlist::offer(std::uint32_t row, float low, float high) {
  if (!(low < bound_)) return;
  candidates_.push_back({low, row});
  keep_if_smaller(std::span{highs_}, high);
  bound_ = highs_[0] + 2 * slack_;
  if (candidates_.size() < candidates_.capacity()) return;
  drop_beaten();
  // Many rows are tied, or too close for floats to tell apart.
  if (2 * candidates_.size() > candidates_.capacity()) settle();
}

void Shortlist::drop_beaten() {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.low >= bound_; });
}

void Shortlist::settle() {
  drop_beaten();
  for (const auto& [low, row] : candidates_) keep_if_smaller(nearest_, {points_->gap(query_, row), row});
  candidates_.clear();
  // Later rows lose ties, so none can beat k exact copies of the query.
  if (nearest_[0].gap == 0) bound_ = -std::numeric_limits<float>::infinity();
}

}  // namespace cauce
