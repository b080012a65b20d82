// A category splits as a number does, once its levels are put in order.
#pragma once

#include "trees/best_cut.hpp"

namespace cauce::trees {

/// The levels of one column in one node. Missing cells count as one more level.
class LevelOrder {
 public:
  /// For nodes of up to `capacity` rows.
  explicit LevelOrder(std::size_t capacity) : keys_{capacity + KeySearch::padding} {}

  /// Keys the rows by the order of their levels' means: of the target, or of the share of `plane`.
  Rank* key_by_mean(const NodeRows& node, const Rank* codes, std::size_t known_levels, std::uint32_t plane);
  /// How many levels those rows have.
  std::size_t size() const { return levels_.size(); }

  /// Makes the lighter side of the cut the left one, and lists its levels, so that all others follow most of
  /// the rows. The keys and the cut change to match.
  std::vector<Code> list_lighter_side(Cut& cut);

 private:
  struct Level {
    Code code;
    Rank key;
    double weight;
  };

  void find(const NodeRows& node, const Rank* codes, std::size_t known_levels, std::uint32_t plane);

  Buffer<Rank> keys_;  // After `find`, each row's position in `levels_`.
  std::size_t rows_ = 0;
  std::vector<Level> levels_;
  std::vector<double> means_;
  std::vector<Entry> sorted_;
  std::vector<Rank> positions_;  // By code plus one; all `missing_rank` between calls.
};

}  // namespace cauce::trees
