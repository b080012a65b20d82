// How one candidate did.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cauce::search {

/// The cause, if something failed.
using Failure = std::optional<std::string>;

struct Trial {
  std::vector<double> scores = {};  ///< Each fold's by the first metric, then by the second, and so on.
  double seconds = 0;               ///< Its share of its estimator's fits and of their scoring.
  Failure error = {};
};

}  // namespace cauce::search
