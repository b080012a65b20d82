// The rounds of boosting.
#pragma once

#include "trees/boosted_tree.hpp"
#include "trees/scored_rows.hpp"

namespace cauce::trees {

struct BoostingPlan {
  Objective objective;
  BoostedTreeRules rules;  ///< With `l2` in the user's unit of weight, and no `mean_weight` yet.
  double learning_rate;
  double subsample;
  Seed seed;
};

class Booster {
 public:
  /// `table` must outlive it.
  Booster(const BinnedTable& table, const Targets& targets, BoostingPlan plan);
  Booster(const Booster&) = delete;
  Booster& operator=(const Booster&) = delete;

  /// The scores before any tree, in the targets' unit.
  const std::vector<double>& baseline() const { return baseline_; }
  /// Grows a tree for each score. Their values are in the user's unit. Throws DataError if they overflow.
  std::vector<Tree> boost(std::size_t round);

 private:
  void weigh_nodes(Tree& tree) const;
  void set_quantiles(Tree& tree) const;
  void add_to_scores(const Tree& tree, double* scores) const;

  BoostingPlan plan_;
  const BinnedTable& table_;
  ScoredRows scored_;
  std::vector<double> baseline_;
  LeafRows rows_;
  BoostedTreeGrower grower_;
};

}  // namespace cauce::trees
