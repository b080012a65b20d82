// Growing one decision tree.
#pragma once

#include "trees/splitter.hpp"

namespace cauce::trees {

/// A tree's options, settled for one task.
struct CartRules {
  Impurity impurity;
  std::size_t max_depth;
  std::size_t min_samples_split;
  std::size_t min_samples_leaf;
  std::size_t max_features;
  std::size_t max_leaf_nodes;
  double ccp_alpha;
};

/// The rows of the set, each weighted by how often `counts` has it. With no counts, each row once.
std::vector<Sample> samples_of(const TrainingSet& set, std::span<const std::uint32_t> counts = {});

/// The tree of these samples. It is the same on any number of `threads`.
Tree grow_cart(const TrainingSet& set, const CartRules& rules, std::span<Sample> samples, Random random,
               std::size_t threads);

}  // namespace cauce::trees
