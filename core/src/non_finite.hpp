// The scan behind every check for missing and infinite numbers.
#pragma once

#include <cstddef>
#include <span>

namespace cauce {

struct NonFiniteCounts {
  std::size_t nans = 0;
  std::size_t infinities = 0;
};

NonFiniteCounts count_non_finite(std::span<const double> values);
NonFiniteCounts count_non_finite(std::span<const float> values);

}  // namespace cauce
