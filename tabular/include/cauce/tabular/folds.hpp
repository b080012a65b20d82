/// Splitters for cross-validation. For the same seed they give the rows that scikit-learn's give.
///
///     for (const Fold& fold : StratifiedKFold{.n_splits = 3}.split(task)) step.fit(task.take(fold.train));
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

/// As GroupKFold, and each class keeps its share in each fold as nearly as the groups allow.
struct StratifiedGroupKFold {
  std::size_t n_splits = 5;  ///< The number of folds.
  bool shuffle = false;      ///< Whether groups that are alike are dealt at random, and not in order.
  Seed seed = 0;             ///< Below 2^32.

  /// The folds, with their rows in order.
  std::vector<Fold> split(const Task& task) const;
};

/// A shuffled KFold, several times over.
struct RepeatedKFold {
  std::size_t n_splits = 5;    ///< The number of folds in each repeat.
  std::size_t n_repeats = 10;  ///< The number of repeats.
  Seed seed = 0;               ///< Below 2^32.

  /// The folds, repeat after repeat.
  std::vector<Fold> split(const Task& task) const;
};

/// A shuffled StratifiedKFold, several times over.
struct RepeatedStratifiedKFold {
  std::size_t n_splits = 5;    ///< The number of folds in each repeat.
  std::size_t n_repeats = 10;  ///< The number of repeats.
  Seed seed = 0;               ///< Below 2^32.

  /// The folds, repeat after repeat.
  std::vector<Fold> split(const Task& task) const;
};

/// Tests each row alone.
struct LeaveOneOut {
  /// A fold for each row.
  static std::vector<Fold> split(const Task& task);
};

/// Tests each group alone.
struct LeaveOneGroupOut {
  /// A fold for each group, in sorted order.
  static std::vector<Fold> split(const Task& task);
};

/// Folds that you assign yourself.
struct PredefinedSplit {
  std::vector<int> test_fold = {};  ///< For each row, the fold that tests it, or -1 if none does.

  /// A fold for each number that occurs, in ascending order.
  std::vector<Fold> split(const Task& task) const;
};

/// Folds that are already made.
struct GivenFolds {
  std::vector<Fold> folds = {};  ///< The rows of each.

  /// Those folds.
  std::vector<Fold> split(const Task& /*task*/) const { return folds; }
};

/// Trains on the past and tests on the rows that follow. Rows with equal times stay on one side. In a task
/// with no time role, the order of the rows is their time.
struct TimeSeriesSplit {
  std::size_t n_splits = 5;                        ///< The number of folds.
  std::size_t gap = 0;                             ///< Rows left out between training and test rows.
  std::optional<std::size_t> test_size = {};       ///< Test rows a fold; by default rows / (n_splits + 1).
  std::optional<std::size_t> max_train_size = {};  ///< Trains on only this many of the latest rows.
  /// The least time from a training row to a test row: in the time column's unit, or seconds for timestamps.
  double time_gap = 0;

  /// The folds, with their rows in order of time.
  std::vector<Fold> split(const Task& task) const;
};

/// The folds that the task's roles ask for: groups stay whole, time runs forward, and otherwise classes are
/// stratified.
struct RoleFolds {
  std::size_t n_splits = 5;     ///< The number of folds.
  bool shuffle = true;          ///< Whether rows or groups are dealt at random. Time is never shuffled.
  Seed seed = 0;                ///< Below 2^32.
  SplitBy by = SplitBy::roles;  ///< A task with both a group and a time must choose.

  /// The folds of GroupKFold, TimeSeriesSplit, StratifiedKFold or KFold.
  std::vector<Fold> split(const Task& task) const;
};

/// Holds any splitter: one of cauce's, or any copyable type with such a `split`.
class Splitter {
 public:
  /// RoleFolds, with this many folds.
  Splitter(std::size_t n_splits = 5) : Splitter{RoleFolds{n_splits}} {}
  template <class S>
    requires requires(const S& splitter, const Task& task) { splitter.split(task); }
  Splitter(S splitter)
      : split_{[held = std::move(splitter)](const Task& task) { return held.split(task); }} {}

  /// The folds. Throws DataError if there is none, a side is empty, or a row is on both sides of one.
  std::vector<Fold> split(const Task& task) const;

 private:
  std::function<std::vector<Fold>(const Task&)> split_;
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
