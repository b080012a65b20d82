// Reading smaller trees and forests off a larger one. That is exact because a node's draws depend on its path
// alone.
#pragma once

#include <cauce/core/memo.hpp>

#include "trees/tree_steps.hpp"

namespace cauce::trees {

/// The first few trees, each cut off where these limits would have stopped it.
struct Cutback {
  std::size_t trees;
  std::size_t max_depth;
  std::size_t min_samples_split;
};

/// The least that all of them can be cut from.
Cutback widest_of(std::span<const Cutback> cutbacks);

/// For each cutback, what TreeEnsemble::mean would give.
std::vector<Array<double>> mean_of_each(std::vector<Tree> grown, std::span<const Cutback> cutbacks,
                                        const Schema& inputs, const Table& table);

/// The limits that can be read off a larger tree: none under a leaf budget or pruning, which look at it
/// whole.
template <class S>
Names nested_limits(const S& step) {
  if (step.max_leaf_nodes || step.ccp_alpha > 0) return {};
  return {"max_depth", "min_samples_split"};
}

template <class S>
std::vector<Cutback> cutbacks_for(std::span<const S> steps) {
  std::vector<Cutback> cutbacks;
  for (const S& step : steps) {
    cutbacks.push_back({1, limit_of(step.max_depth), limit_of(step.min_samples_split)});
    if constexpr (requires { step.n_estimators; }) cutbacks.back().trees = limit_of(step.n_estimators);
  }
  return cutbacks;
}

template <class S>
CartRules rules_for(const S& step, const Task& task, const Cutback& limits) {
  CartRules rules = rules_for(step, task);
  rules.max_depth = limits.max_depth;
  rules.min_samples_split = limits.min_samples_split;
  return rules;
}

/// The task's sort orders and targets, made once for all the fits that can use them.
template <class S>
std::shared_ptr<const TrainingSet> shared_set(const S& step, const Task& task, Effort effort, Memo& memo) {
  return memo.get<TrainingSet>(std::to_string(static_cast<int>(effort)) + weighing_of(step),
                               [&] { return TrainingSet{task.features(), targets_for(step, task), effort}; });
}

}  // namespace cauce::trees
