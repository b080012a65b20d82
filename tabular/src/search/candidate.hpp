// From a point of a search space to the estimator that it stands for.
#pragma once

#include <cauce/tabular/search_space.hpp>

namespace cauce::search {

/// One of a space's grids, and how far through each of its domains, from 0 to 1.
struct Point {
  std::size_t grid = 0;
  std::vector<double> shares = {};
};

/// The share that picks the list's choice at `position`.
inline double share_for(std::size_t position, const Domain& list) {
  return (static_cast<double>(position) + 0.5) / static_cast<double>(list.choices().size());
}

/// One link of a candidate, with nested pipelines laid out in a row.
struct Stage {
  Part part;
  /// Two candidates whose keys are equal up to here can share this stage's fit.
  std::string key;
};

struct Candidate {
  /// Throws OptionError for an unknown path or a value not allowed.
  Candidate(const Step& estimator, const Space& space, const Point& point);

  std::vector<Setting> settings;  ///< Its choices, by path.
  Step step;
  std::vector<Stage> stages;  ///< The last is the estimator. Its key leaves out its nested options.
};

/// Every point of a space of lists. Throws OptionError if it has a range, or more than `most` points.
std::vector<Point> all_points(const Space& space, std::size_t most);

/// Candidates that between them have each choice of each list, and both ends of each range. Throws
/// OptionError if a grid or a list is empty, or a path repeats.
std::vector<Candidate> specimens(const Step& estimator, const Space& space);

/// A text that only points with the same choices share.
std::string identity_of(const Space& space, const Point& point);

}  // namespace cauce::search
