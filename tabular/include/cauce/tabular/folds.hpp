/// Splitters for cross-validation. For the same seed they give the rows that scikit-learn's give.
///
///     for (const auto& [train, test] : StratifiedKFold{.n_splits = 3}.split(task)) { /* task.take(train) */
///     }
#pragma once

#include <cauce/tabular/split.hpp>

namespace cauce {

/// Tests each row once, in folds of nearly equal size.
struct KFold {
  std::size_t n_splits = 5;  ///< The number of folds.
  bool shuffle = false;      ///< Whether rows are dealt at random, and not in order.
  Seed seed = 0;             ///< Below 2^32.

  /// The folds, with their rows in order.
  std::vector<Fold> split(const Task& task) const;
};

/// As KFold, and each class keeps its share in each fold. It warns of a class with fewer rows than folds.
struct StratifiedKFold {
  std::size_t n_splits = 5;  ///< The number of folds.
  bool shuffle = false;      ///< Whether each class's rows are dealt at random, and not in order.
  Seed seed = 0;             ///< Below 2^32.

  /// The folds, with their rows in order.
  std::vector<Fold> split(const Task& task) const;
};

/// As KFold, and the rows of a group stay in one fold.
struct GroupKFold {
  std::size_t n_splits = 5;  ///< The number of folds.
  bool shuffle = false;      ///< Whether groups are dealt at random, and not so as to even out the rows.
  Seed seed = 0;             ///< Below 2^32.

  /// The folds, with their rows in order.
  std::vector<Fold> split(const Task& task) const;
};

/// Trains on the past and tests on the rows that follow. Rows with equal times stay on one side. In a task
/// with no time role, the order of the rows is their time.
struct TimeSeriesSplit {
  std::size_t n_splits = 5;                        ///< The number of folds.
  std::size_t gap = 0;                             ///< Rows left out between training and test rows.
  std::optional<std::size_t> test_size = {};       ///< Test rows a fold; by default rows / (n_splits + 1).
  std::optional<std::size_t> max_train_size = {};  ///< Trains on only this many of the latest rows.

  /// The folds, with their rows in order of time.
  std::vector<Fold> split(const Task& task) const;
};

/// The folds that a step makes for its own use, out of its training rows.
struct InnerFolds {
  std::size_t n_splits = 5;     ///< The number of folds, or fewer if there are not that many rows or groups.
  Seed seed = 0;                ///< Seeds the shuffle, unless they go by time.
  SplitBy by = SplitBy::roles;  ///< What they respect.

  /// Declares the options `cv`, `seed` and `split_by`.
  void declare(Options& options);
  /// The folds; none if not even two are possible.
  std::vector<Fold> split(const Task& task) const;
};

}  // namespace cauce
