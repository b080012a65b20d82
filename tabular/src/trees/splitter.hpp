// The best split that one column offers a node of a decision tree.
#pragma once

#include "trees/best_cut.hpp"
#include "trees/growth.hpp"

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

  struct Feature {
    Column column;         ///< Timestamps are integers here.
    Buffer<Rank> ranks;    ///< For a column without levels, unless thresholds are drawn.
    Array<double> values;  ///< For such a column, if they are.
  };

  std::vector<Feature> features;
  Targets targets;
  Effort effort;
};

/// A column's best cut.
struct Choice {
  Cut cut;
  std::uint32_t column = 0;
  std::uint32_t plane = 0;  ///< For a category, the plane by whose share its levels were ordered.

  bool is_found() const { return cut.score > no_score; }
};

/// Turns columns into keys for the kernel, and cuts back into tests. One thread uses it at a time.
class Splitter {
 public:
  /// For nodes of up to `capacity` rows, and leaves of `min_rows` or more.
  Splitter(const TrainingSet& set, std::size_t capacity, std::size_t min_rows);

  /// The column's best cut, which is found only if its score is above `to_beat`.
  Choice choose(const NodeRows& node, const NodeRandom& random, std::uint32_t column, double to_beat);

  /// Writes the choice as the test of the tree's last node, and moves the `samples` of `node` that go left to
  /// the front. Returns their number.
  std::size_t apply(Choice choice, const NodeRows& node, const NodeRandom& random, std::span<Sample> samples,
                    Tree& tree);

 private:
  struct Level {
    Code code;
    Rank key;
    double weight;
  };

  void write_keys(const NodeRows& node, const NodeRandom& random, const Choice& choice);
  void key_by_drawn_threshold(const NodeRows& node, const double* values, Random random);
  void find_levels(const NodeRows& node, const Column& column, std::uint32_t plane);
  void key_by_level(const NodeRows& node, Random random);
  double threshold_of(const NodeRows& node, const Choice& choice);
  std::vector<Code> list_lighter_side(const NodeRows& node, Cut& cut);

  const TrainingSet* set_;
  std::size_t min_rows_;
  CutRoom room_;
  Buffer<Sample> spare_samples_;
  Buffer<double> cells_;
  double drawn_threshold_ = 0;
  std::vector<Level> levels_;  // Those in the node, and missing cells as one more.
  std::vector<double> level_means_;
  std::vector<Rank> position_of_level_;  // By code plus one; all `missing_rank` between calls.
};

}  // namespace cauce::trees
