// Growing the trees of boosting, leaf by leaf, from histograms of gradients.
#pragma once

#include "trees/bin_split.hpp"
#include "trees/growth.hpp"
#include "trees/leaf_rows.hpp"

namespace cauce::trees {

/// A boosted tree's options, settled for one task. Hessians are in the targets' unit of weight.
struct BoostedTreeRules {
  std::size_t max_leaf_nodes;
  std::size_t max_depth;
  std::size_t min_samples_leaf;
  std::size_t max_features;
  double l2;
  double mean_weight;
  std::vector<int> directions;  ///< For each column, 1 or -1 if the output must rise or fall with it.
};

/// Keeps its memory from tree to tree.
class BoostedTreeGrower {
 public:
  BoostedTreeGrower(const BinnedTable& table, const BoostedTreeRules& rules, LeafRows& rows);

  /// A draft whose values are Newton steps, and whose weights are not set. The rows must have been restarted,
  /// and end up in its leaves.
  Tree grow(const Gradients& gradients, Random random);

 private:
  using Histogram = Buffer<Sums>;

  struct Leaf {
    std::uint32_t node;
    std::size_t depth;
    NodeRandom random;
    SplitLimits limits;
    Histogram histogram = {};
    BinSplit split = {};
    Sums left_sums = {};
    bool saw_missing = false;
    double gain = 0;

    /// Of equal gains, the older node ranks higher.
    bool operator<(const Leaf& other) const {
      return gain != other.gain ? gain < other.gain : node > other.node;
    }
  };

  void start(Leaf root);
  void split(Leaf parent);
  void write_node(const Leaf& leaf);
  void write_test(const Leaf& leaf);
  bool may_split(const Leaf& leaf) const;
  Histogram spare_histogram();
  void clear(Sums* histogram, std::size_t first, std::size_t last) const;
  bool add_up_shards(Leaf& leaf);
  void complete(Leaf& leaf, bool by_shards, std::size_t first, std::size_t last) const;
  std::vector<BinSplit> candidates(const Leaf& leaf);
  void search(const Leaf& leaf, std::vector<BinSplit>& splits, std::size_t column) const;
  void examine(Leaf& leaf, Leaf* sibling);
  void enqueue(Leaf leaf, const std::vector<BinSplit>& splits);

  const BinnedTable& table_;
  const BoostedTreeRules& rules_;
  LeafRows& rows_;
  std::size_t bin_count_ = 0;
  ColumnDraw columns_;
  std::vector<Histogram> shard_histograms_;  // For all shards but the first.
  std::vector<Histogram> spare_histograms_;
  Gradients gradients_ = {};
  std::vector<Leaf> open_;  // A heap of the leaves that can split.
  Tree tree_;
};

}  // namespace cauce::trees
