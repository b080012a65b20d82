// The training rows in one node of a decision tree, summed up for the split search.
#pragma once

#include "trees/targets.hpp"

namespace cauce::trees {

enum class Impurity { gini, entropy, squared_error };

/// A row that a tree learns from.
struct Sample {
  std::uint32_t row;
  std::uint32_t label;
  double weight;
};

/// A split is scored from sums over its left side, each kept in a plane: for classification one for each
/// class's weight; for regression plane 0 for the weight and plane 1 for the weighted deviations.
class NodeRows {
 public:
  NodeRows(const Targets& targets, Impurity measure, std::size_t capacity);

  /// Makes this describe other rows.
  void load(std::span<const Sample> rows);

  /// The weighted impurity that a split of this score removes, in the targets' units.
  double gain_of(double score) const { return std::max(0.0, score - unsplit_score_) * gain_per_score_; }

  /// What a split on noise is expected to add to the score, for each choice that it is free to make.
  double chance_score() const {
    return (perfect_score - unsplit_score_) / static_cast<double>(samples.size());
  }

  Impurity impurity;
  std::span<const Sample> samples;
  std::vector<std::uint32_t> planes;  ///< Those that have any weight here.
  std::vector<double> totals;         ///< For each plane, its sum over all the rows.
  Buffer<double> deviations;          ///< For regression, each row's weighted distance from the mean.
  std::vector<double> values;         ///< What the node predicts.
  double weight = 0;
  bool is_pure = false;
  double perfect_score = 0;  ///< What a split into two pure sides reaches, less a margin for rounding.

 private:
  void load_classes();
  void load_numbers();

  const Targets* targets_;
  std::vector<double> partial_totals_;
  double unsplit_score_ = 0;
  double gain_per_score_ = 1;
};

}  // namespace cauce::trees
