#include "weighted_rows.hpp"

#include <cauce/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cauce {

WeightedRows::WeightedRows(const Column& truth, Weights weights) : WeightedRows{truth.size(), weights} {
  require_complete(truth, "true values");
}

WeightedRows::WeightedRows(std::size_t size, Weights weights)
    : size_{size},
      weights_{weights},
      total_weight_{weights.empty() ? size_ : std::accumulate(weights.begin(), weights.end(), 0.0)} {
  if (size_ == 0) throw DataError{"there are no rows to score"};
  if (weights.empty()) return;
  if (weights.size() != size_) throw DataError{"found {} weights for {} rows", weights.size(), size_};
  if (!std::isfinite(total_weight_) || total_weight_ <= 0 || std::ranges::min(weights) < 0) {
    throw DataError{"weights must be finite, not negative, and not all 0"};
  }
}

void WeightedRows::require_complete(const Column& column, std::string_view what) const {
  if (column.size() != size_) throw DataError{"found {} {} for {} rows", column.size(), what, size_};
  if (column.missing_count() > 0) throw DataError{"{} of the {} are missing", column.missing_count(), what};
  if (column.has_infinity()) throw DataError{"one of the {} is infinite", what};
}

}  // namespace cauce
