/// A table whose columns have roles.
///
///     const Task task{table, {.target = "churned", .group = "customer"}};
///     const Task first_two = task.take(Rows{0, 1});
#pragma once

#include <cauce/core/table.hpp>

#include <memory>
#include <string>

namespace cauce {

class Declarations;

/// What a target asks for.
enum class Problem {
  automatic,       ///< Text, or up to 30 distinct whole numbers, is classification; the rest is regression.
  classification,  ///< The target's values are classes.
  regression,      ///< The target is a quantity.
};

/// Which columns play which role. An empty name leaves the role unused. No such column is ever a feature.
struct Roles {
  std::string target = {};               ///< What to predict.
  std::string weight = {};               ///< How much each row counts; 2 is the same as having it twice.
  std::string group = {};                ///< Rows that share a value stay on one side of a split.
  std::string time = {};                 ///< Splits train on the past and test on the future.
  Names ids = {};                        ///< Columns that identify a row in the output.
  std::string positive = {};             ///< Of two classes: by default 1, true or yes, or else the rarer.
  Problem problem = Problem::automatic;  ///< What the target asks for.
  bool na_is_class = false;              ///< Whether a label such as "NA" is a class. If not, it is refused.

  /// The columns that have a role, each once.
  Names columns() const;

  bool operator==(const Roles&) const = default;
};

/// The distinct labels of a target, sorted, as the user wrote them.
class Classes {
 public:
  Classes() = default;
  /// `values` holds each label once.
  explicit Classes(Column values);

  /// The number of classes.
  std::size_t size() const { return names_.size(); }
  /// The labels, in the target's own type.
  const Column& values() const { return values_; }
  /// The labels as text.
  const Dictionary& names() const { return names_; }

 private:
  Column values_;
  Dictionary names_;
};

/// A target as class codes.
struct Labels {
  Classes classes;    ///< The classes that occur.
  Array<Code> codes;  ///< For each row, its position in `classes`.
};

/// A table plus roles. Selecting rows carries their roles along. Immutable, and cheap to copy.
class Task {
 public:
  /// Throws DataError if a role's column is absent or has a missing cell, or if a weight is negative.
  Task(const Table& table, Roles roles = {});

  /// The number of rows.
  std::size_t rows() const { return features_.rows(); }
  /// The roles, with `problem` settled if there is a target, and `positive` if it has two classes.
  const Roles& roles() const;
  /// The columns that have no role.
  const Table& features() const { return features_; }
  /// The columns that have a role.
  const Table& role_columns() const;
  /// The features, then the role columns.
  Table table() const;

  /// The target column. Throws DataError if the task has none.
  const Column& target() const;
  /// The target as classes. Throws DataError if it has fractions, which are no labels.
  const Labels& labels() const;
  /// The classes of the first task, which these rows were taken from. None if it was not one of
  /// classification.
  const Classes& source_classes() const;
  /// The rows' weights; empty if the task has none, and then each row counts once.
  const Array<double>& weights() const;
  /// For each row, its position in the table that the first task was made from.
  const Array<std::size_t>& source_rows() const;

  /// The rows at these positions, in that order.
  Task take(std::span<const std::size_t> rows) const;
  /// The same rows and roles with other features.
  Task with_features(Table features) const;

  /// What is declared of the columns. Models fitted on the task carry it.
  const Declarations& declarations() const;
  /// The same task with these declarations. Throws DataError if its columns or roles break one.
  Task with_declarations(const Declarations& declarations) const;
  /// Whether a model fitted on this task records a profile of its columns.
  bool is_profiled() const { return is_profiled_; }
  /// The same task, for fits that nobody will serve alone: those inside another step, or on a fold.
  Task unprofiled() const;

  /// The rows of `top`, then those of `bottom`. Both must have the same roles.
  friend Task concat(const Task& top, const Task& bottom);

 private:
  struct State;
  Task(Table features, std::shared_ptr<const State> state);

  Table features_;
  std::shared_ptr<const State> state_;
  bool is_profiled_ = true;
};

}  // namespace cauce
