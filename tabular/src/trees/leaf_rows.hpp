// Which rows are in each node of a boosted tree.
#pragma once

#include <cauce/core/random.hpp>

#include <bitset>

#include "trees/binning.hpp"

namespace cauce::trees {

/// The rows are cut into shards that threads part independently, so nothing is ever merged. In each shard a
/// node has two runs: the rows that the round learns from, and the others.
class LeafRows {
 public:
  using Run = std::span<std::uint32_t>;

  explicit LeafRows(std::size_t rows);

  std::size_t shards() const { return shards_; }
  std::size_t first_row(std::size_t shard) const { return rows_.size() * shard / shards_; }
  Run sampled(std::size_t node, std::size_t shard) const { return runs_[(node * shards_ + shard) * 2]; }
  Run left_out(std::size_t node, std::size_t shard) const { return runs_[(node * shards_ + shard) * 2 + 1]; }
  /// The node's sampled rows in all shards. A leaf's are ascending.
  std::vector<std::uint32_t> sampled(std::size_t node) const;

  /// Puts all rows in the root, each sampled with the chance `share`.
  void restart(double share, Random random);
  /// Adds the two children of `node`, by the bin that `column` has for each row.
  void split(std::size_t node, const Bin* column, const std::bitset<256>& left_bins);

 private:
  std::size_t shards_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> scratch_;
  std::vector<Run> runs_;
};

}  // namespace cauce::trees
