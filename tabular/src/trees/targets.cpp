#include "trees/targets.hpp"

#include <cauce/core/error.hpp>

#include <cmath>
#include <numeric>

namespace cauce::trees {
namespace {

double largest_size(const Array<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

Targets::Targets(const Task& task, Kind kind, const Array<double>& row_weights) : rows{task.rows()} {
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  if (rows > most_rows) throw DataError{"there are {} rows; trees take at most {}", rows, most_rows};
  if (kind == Kind::classifier) {
    classes = task.labels().classes.size();
    labels = task.labels().codes;
  } else {
    values = task.target().numbers();
    unit = unit_for(largest_size(values));
  }
  if (row_weights.empty()) return;

  const double heaviest = largest_size(row_weights);
  if (!std::isfinite(heaviest * static_cast<double>(rows))) {
    throw DataError{"the weights reach {}, which is too large to add up; scale them down", heaviest};
  }
  // Scores multiply three weights, and that must not vanish.
  constexpr double lightest = 0x1p-200;
  weight_unit = unit_for(heaviest);
  Buffer<double> scaled_weights{rows};
  std::ranges::transform(row_weights, scaled_weights.begin(),
                         [&](double own) { return std::max(own / weight_unit, lightest); });
  weights = std::move(scaled_weights);
}

Targets Targets::take(const Rows& picked) const {
  Targets taken = *this;
  taken.rows = picked.size();
  if (!labels.empty()) taken.labels = gather(labels, picked);
  if (!values.empty()) taken.values = gather(values, picked);
  if (!weights.empty()) taken.weights = gather(weights, picked);
  return taken;
}

double Targets::total_weight() const {
  return weights.empty() ? static_cast<double>(rows) : std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace cauce::trees
