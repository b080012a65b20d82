/// Random splits into training and test rows. For the same seed they give the rows that scikit-learn gives.
///
///     const auto [train, test] = train_test_split(task, {.test_size = 0.2, .seed = 42});
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/core/random.hpp>
#include <cauce/core/task.hpp>

namespace cauce {

/// The positions of the rows on each side of a split.
struct Fold {
  Rows train;
  Rows test;
};

/// What a split respects.
enum class SplitBy {
  roles,    ///< The group or the time, if the task has one; else the classes, if it has any; else nothing.
  chance,   ///< Nothing: any row may land on either side.
  classes,  ///< Each class keeps its share on both sides.
  group,    ///< A group's rows stay together. The test size is then a share of the groups.
  time,     ///< The latest rows are the test rows, and equal times stay together.
};

/// How to split a task in two.
struct SplitOptions {
  double test_size = 0.25;      ///< The share of test rows, rounded up.
  Seed seed = 0;                ///< Below 2^32.
  SplitBy by = SplitBy::roles;  ///< A task with both a group and a time must choose.

  /// Declares the options.
  void declare(Options& options);
};

/// The two sides of a split.
struct TrainTest {
  Task train;
  Task test;
};

/// The rows on each side. Throws DataError if a side would be empty.
Fold split_rows(const Task& task, const SplitOptions& options = {});

/// The tasks on each side.
TrainTest train_test_split(const Task& task, const SplitOptions& options = {});

/// How to split a task in three.
struct ThreeWayOptions {
  double validation_size = 0.2;  ///< The share of validation rows.
  double test_size = 0.2;        ///< The share of test rows. By time, they are the latest.
  Seed seed = 0;                 ///< Below 2^32.
  SplitBy by = SplitBy::roles;   ///< A task with both a group and a time must choose.
};

/// The three sides of a split.
struct TrainValidationTest {
  Task train;
  Task validation;
  Task test;
};

/// Splits off the validation and test rows together, and then parts those two, with the same seed.
TrainValidationTest train_validation_test_split(const Task& task, const ThreeWayOptions& options = {});

/// Independent random splits that respect `By`. A row may be tested in several, or in none.
template <SplitBy By>
struct ShuffleSplitBy {
  std::size_t n_splits = 10;  ///< The number of splits.
  double test_size = 0.1;     ///< The share of test rows or groups, rounded up.
  Seed seed = 0;              ///< Below 2^32.

  /// The splits.
  std::vector<Fold> split(const Task& task) const;
};

/// Any row may land on either side.
using ShuffleSplit = ShuffleSplitBy<SplitBy::chance>;
/// Each class keeps its share on both sides.
using StratifiedShuffleSplit = ShuffleSplitBy<SplitBy::classes>;
/// A group's rows stay together.
using GroupShuffleSplit = ShuffleSplitBy<SplitBy::group>;

/// The task with its first id whose values repeat as the group, unless it has a group already.
Task with_repeating_id_as_group(const Task& task);

}  // namespace cauce
