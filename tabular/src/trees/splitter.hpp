// The best split that one column offers a node of a decision tree.
#pragma once

#include "trees/best_cut.hpp"
#include "trees/growth.hpp"
#include "trees/level_order.hpp"

namespace cauce::trees {

/// How hard a tree looks for a column's best split.
enum class Effort {
  exact,   ///< It tries every threshold.
  coarse,  ///< As Cuts::coarse.
  random,  ///< It draws one.
};

/// A task, prepared once for any number of trees.
struct TrainingSet {
  TrainingSet(const Table& table, Targets outcomes, Effort how);

  std::vector<Column> columns;  ///< Timestamps are integers here.
  KeyTable keys;
  Targets targets;
  Effort effort;
};

/// A column's best cut.
struct Choice {
  Cut cut;
  std::uint32_t column = 0;
  std::uint32_t plane = 0;  ///< For a category, the plane by whose share its levels were ordered.

  double handicap = 0;  ///< What was taken off the cut's score.

  bool is_found() const { return cut.score > no_score; }
};

/// Turns columns into keys for the kernel, and cuts back into tests. One thread uses it at a time.
class Splitter {
 public:
  /// For nodes of up to `capacity` rows, and leaves of `min_rows` or more.
  Splitter(const TrainingSet& set, std::size_t capacity, std::size_t min_rows);

  /// The first best cut of these columns, or the first that is perfect.
  Choice choose(const NodeRows& node, const NodeRandom& random, std::span<const std::uint32_t> columns);

  /// Follows `choose` on the same node. Writes the choice, but for its threshold, as the test of the tree's
  /// last node, and moves the `samples` of `node` that go left to the front. Returns their number.
  std::size_t apply(Choice choice, const NodeRows& node, const NodeRandom& random, std::span<Sample> samples,
                    Tree& tree);

  /// Writes the thresholds of all the tests so far. Done together, their reads of the table overlap.
  void set_thresholds(Tree& tree);

 private:
  /// A threshold that lies between the values of two rows.
  struct Gap {
    std::uint32_t node;
    std::uint32_t low_row;
    std::uint32_t high_row;
    float share;  ///< How far across a drawn one lies.
  };

  Rank* keys_of(std::size_t position) const { return &keys_[position * key_stride_]; }
  void gather(const NodeRows& node, std::span<const std::uint32_t> columns);
  void unmerge(const NodeRows& node, std::size_t position);
  void note_gap(const NodeRows& node, const Choice& choice, Rank* keys, const NodeRandom& random, Tree& tree);
  void try_column(const NodeRows& node, const NodeRandom& random, std::size_t position, Choice& best);
  void try_levels(const NodeRows& node, const NodeRandom& random, std::uint32_t column, KeySearch search,
                  Choice& best);

  const TrainingSet* set_;
  std::size_t min_rows_;
  CutRoom room_;
  LevelOrder levels_;
  Buffer<Sample> spare_samples_;
  Buffer<Rank> keys_;  // For each of the gathered columns, the node's keys.
  std::size_t key_stride_ = 0;
  std::span<const std::uint32_t> gathered_;
  std::vector<Gap> gaps_;
};

}  // namespace cauce::trees
