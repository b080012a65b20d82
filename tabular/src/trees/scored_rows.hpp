// Rows under boosting: their targets, their scores so far, and what the loss makes of the two.
#pragma once

#include "trees/loss_kernels.hpp"

namespace cauce::trees {

/// A loss, with its quantile if it has one.
struct Objective {
  Loss loss;
  double quantile = 0;
};

/// How many scores a row has. With no classes, the task is regression.
constexpr std::size_t scores_for(std::size_t classes) { return classes > 2 ? classes : 1; }

/// The scores with no trees, all rows of the first score and then all of the second.
Buffer<double> repeated(std::span<const double> baseline, std::size_t rows);

/// Writes the probabilities of `rows` rows, laid out as Model::outputs.
void write_probabilities(const double* scores, std::size_t classes, std::size_t rows, double* probabilities);

/// Targets and scores are in the targets' unit.
class ScoredRows {
 public:
  ScoredRows(Targets targets, Objective objective);

  const Targets& targets() const { return targets_; }
  /// The constant scores of the least loss.
  std::vector<double> best_baseline() const;
  void start_from(std::span<const double> baseline) { scores_ = repeated(baseline, targets_.rows); }
  std::span<double> scores() { return scores_; }

  /// The weighted mean loss.
  double loss();
  /// Each row's gradient for one of its scores, as they were when the first was asked for. They last until
  /// the next call.
  Gradients gradients(std::size_t score);
  /// The objective's quantile of these rows' errors.
  double error_quantile(std::span<const std::uint32_t> rows) const;

 private:
  void update_probabilities();
  double row_loss(std::size_t row) const;
  double largest_error() const;

  Targets targets_;
  Objective objective_;
  double total_weight_;
  double heaviest_;
  Buffer<double> truth_;
  Buffer<double> scores_;
  Buffer<double> probabilities_;
  Buffer<Sums> gradients_;
};

}  // namespace cauce::trees
