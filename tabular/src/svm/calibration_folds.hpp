// Which rows are held out to calibrate an SVC's probabilities.
#pragma once

#include "svm/support_vectors.hpp"

namespace cauce {

/// Deals each class evenly into five folds. A point of weight 3 is dealt as three copies, as repeated rows
/// would be. With groups, each group is dealt whole.
class CalibrationFolds {
 public:
  static constexpr std::size_t count = 5;

  /// `members` has the points of each class. `groups` has a code for each point, or is empty.
  CalibrationFolds(std::span<const Indices> members, std::span<const double> copies,
                   std::span<const Code> groups, Seed seed);

  /// How much of a point's weight a fold holds out, from 0 to 1.
  double held_share(Index row, std::size_t fold) const;
  /// How many folds are worth fitting for a pair: fewer if each is large, and none if a class is too small.
  std::size_t needed(ClassPair pair) const;

 private:
  struct Hand {
    std::uint32_t first_fold = 0;
    std::uint32_t copies = 1;

    std::size_t held(std::size_t fold) const {
      return (copies + (first_fold + count - 1 - fold) % count) / count;
    }
  };

  std::vector<Hand> hands_;
  std::vector<std::array<std::size_t, count>> held_;  // For each class, its copies in each fold.
};

}  // namespace cauce
