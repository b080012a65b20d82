#include "trees/scored_rows.hpp"

#include <cauce/core/parallel.hpp>

#include <cmath>
#include <numeric>

namespace cauce::trees {
namespace {

constexpr std::size_t rows_per_block = 8192;
constexpr double least_probability = 0x1p-52;

// Packing pays on many rows. It is given up where outliers, uneven weights or a rare class leave the typical
// row too few quanta.
constexpr std::size_t fewest_rows_to_pack = 32'768;
constexpr double least_mean_quanta = 128;

/// The value at which the weight reaches `share` of its total, or halfway to the next if it does so exactly.
template <class Weight>
double weighted_quantile(std::span<const double> values, Weight weight_at, double share) {
  const Buffer<Entry> room{values.size()};
  const std::span<const Entry> sorted = sort_values(values, room.data());
  double wanted = 0;
  for (const Entry entry : sorted) wanted += weight_at(position_of(entry));
  wanted *= share;
  double passed = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double value = values[position_of(sorted[i])];
    passed += weight_at(position_of(sorted[i]));
    if (passed > wanted || i + 1 == sorted.size()) return value;
    if (passed == wanted) return std::midpoint(value, values[position_of(sorted[i + 1])]);
  }
  return 0;
}

/// What `of_block(begin, end)` gives for each block of rows.
template <class F>
std::vector<double> by_block(std::size_t rows, F of_block) {
  std::vector<double> results(block_count(rows, rows_per_block));
  parallel_blocks(rows, rows_per_block, [&](std::size_t begin, std::size_t end) {
    results[begin / rows_per_block] = of_block(begin, end);
  });
  return results;
}

}  // namespace

Buffer<double> repeated(std::span<const double> baseline, std::size_t rows) {
  Buffer<double> scores{baseline.size() * rows};
  for (double* next = scores.data(); const double score : baseline) next = std::fill_n(next, rows, score);
  return scores;
}

void write_probabilities(const double* scores, std::size_t classes, std::size_t rows, double* probabilities) {
  parallel_blocks(rows, rows_per_block, [&](std::size_t begin, std::size_t end) {
    to_probabilities(scores + begin, classes, end - begin, rows, probabilities + begin);
  });
}

ScoredRows::ScoredRows(Targets targets, Objective objective)
    : targets_{std::move(targets)},
      objective_{objective},
      total_weight_{targets_.total_weight()},
      heaviest_{targets_.weights.empty() ? 1 : std::ranges::max(targets_.weights)},
      truth_{targets_.rows},
      probabilities_{targets_.classes * targets_.rows},
      gradients_{targets_.rows + 8} {
  for (std::size_t row = 0; row < targets_.rows; ++row) truth_[row] = targets_.scaled(row);
}

std::vector<double> ScoredRows::best_baseline() const {
  const auto weight_at = [&](std::size_t row) { return targets_.weight(row); };
  if (objective_.loss == Loss::quantile) return {weighted_quantile(truth_, weight_at, objective_.quantile)};
  if (objective_.loss == Loss::squared_error) {
    double sum = 0;
    for (std::size_t row = 0; row < targets_.rows; ++row) sum += weight_at(row) * (truth_[row] - truth_[0]);
    return {truth_[0] + sum / total_weight_};
  }
  std::vector<double> scores(targets_.classes);
  for (std::size_t row = 0; row < targets_.rows; ++row) scores[targets_.labels[row]] += weight_at(row);
  for (double& score : scores) score = std::log(std::max(score / total_weight_, least_probability));
  return scores.size() == 2 ? std::vector{scores[1] - scores[0]} : scores;
}

void ScoredRows::update_probabilities() {
  if (targets_.classes == 0) return;
  write_probabilities(scores_.data(), targets_.classes, targets_.rows, probabilities_.data());
}

double ScoredRows::row_loss(std::size_t row) const {
  if (objective_.loss == Loss::log_loss) {
    return -std::log(std::max(probabilities_[targets_.labels[row] * targets_.rows + row], least_probability));
  }
  const double error = truth_[row] - scores_[row];
  if (objective_.loss == Loss::squared_error) return error * error;
  return error * (objective_.quantile - (error < 0 ? 1 : 0));
}

double ScoredRows::loss() {
  update_probabilities();
  const std::vector<double> sums = by_block(targets_.rows, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t row = begin; row < end; ++row) sum += targets_.weight(row) * row_loss(row);
    return sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / total_weight_;
}

double ScoredRows::largest_error() const {
  return std::ranges::max(by_block(targets_.rows, [&](std::size_t begin, std::size_t end) {
    // Sizes sort as their bits do, and integers compare sooner.
    std::int64_t largest = 0;
    for (std::size_t row = begin; row < end; ++row)
      largest = std::max(largest, std::bit_cast<std::int64_t>(std::abs(scores_[row] - truth_[row])));
    return std::bit_cast<double>(largest);
  }));
}

Gradients ScoredRows::gradients(std::size_t score) {
  const std::size_t count = targets_.rows;
  LossRows rows{objective_.loss, objective_.quantile, false,
                scores_.data(),  truth_.data(),       targets_.weights.data()};
  if (targets_.classes == 2) {
    rows.parameter = 1;
    rows.takes_sigmoid = true;
  } else if (targets_.classes > 2) {
    if (score == 0) update_probabilities();
    rows.parameter = static_cast<double>(score);
    rows.predicted = &probabilities_[score * count];
  }
  const double gradient_bound = objective_.loss == Loss::squared_error ? largest_error() : 1;
  const double hessian_bound = objective_.loss == Loss::log_loss ? 0.25 : 1;

  if (count >= fewest_rows_to_pack) {
    const Quanta quanta = Quanta::packing(count, gradient_bound * heaviest_, hessian_bound * heaviest_);
    auto* const packed = reinterpret_cast<std::int64_t*>(gradients_.data());
    const std::vector<double> sizes = by_block(count, [&](std::size_t begin, std::size_t end) {
      return write_gradients(rows, quanta, begin, end, packed);
    });
    if (std::accumulate(sizes.begin(), sizes.end(), 0.0) >= least_mean_quanta * count)
      return {.quanta = quanta, .packed = packed};
  }
  const Quanta quanta = Quanta::fitting(count, gradient_bound * total_weight_, hessian_bound * total_weight_);
  parallel_blocks(count, rows_per_block, [&](std::size_t begin, std::size_t end) {
    write_gradients(rows, quanta, begin, end, gradients_.data());
  });
  return {.quanta = quanta, .whole = gradients_.data()};
}

double ScoredRows::error_quantile(std::span<const std::uint32_t> rows) const {
  const Buffer<double> errors{rows.size()};
  for (std::size_t i = 0; i < rows.size(); ++i) errors[i] = truth_[rows[i]] - scores_[rows[i]];
  return weighted_quantile(
      errors, [&](std::size_t i) { return targets_.weight(rows[i]); }, objective_.quantile);
}

}  // namespace cauce::trees
