/// What the columns mean, and what they may hold. docs/schema.md has the rules.
///
///     const Task checked = task.with_declarations({{.name = "amount", .unit = "EUR", .min = 0},
///                                                  {.name = "refund", .known = Known::after_outcome}});
#pragma once

#include <cauce/core/conventions.hpp>
#include <cauce/core/model.hpp>

namespace cauce {

/// When a column's value becomes known.
enum class Known {
  at_prediction,  ///< By the time that a prediction is asked for.
  after_outcome,  ///< Only once the outcome has happened, so the column cannot be a feature.
};

/// What is promised of one column. A member left as it is promises nothing.
struct Declaration {
  std::string name;
  std::optional<ColumnType> type = {};  ///< `number` takes integers too, and `integer` whole numbers.
  std::string unit = {};                ///< Any text. Units are compared, and never converted.
  std::optional<double> min = {};       ///< The least value allowed.
  std::optional<double> max = {};       ///< The greatest value allowed.
  Names categories = {};                ///< The values allowed.
  bool may_be_missing = true;
  Known known = Known::at_prediction;

  bool operator==(const Declaration&) const = default;
};

/// Declarations by column. Immutable, and cheap to copy.
class Declarations {
 public:
  Declarations() = default;
  /// Throws OptionError if a name repeats, or a declaration contradicts itself.
  explicit Declarations(std::vector<Declaration> columns, Conventions conventions = {});
  Declarations(std::initializer_list<Declaration> columns) : Declarations{std::vector(columns)} {}

  /// The declarations, in the order given.
  std::span<const Declaration> columns() const;
  /// The declaration of this column, or null.
  const Declaration* find(std::string_view name) const;
  /// How the file that the rows came from spells its cells.
  const Conventions& conventions() const;
  /// The declarations of the columns that `is_kept` accepts.
  Declarations filtered(const std::function<bool(const Declaration&)>& is_kept) const;

  /// Throws one DataError that lists each column of `table` that breaks its declaration. Its message counts
  /// rows from `first_row`.
  void check(const Table& table, std::size_t first_row = 0) const;
  /// Throws one DataError that lists each column to which `other` gives another unit.
  void require_same_units(const Declarations& other) const;

  /// The columns' declarations as JSON.
  std::string to_json() const;
  /// The declarations that `json` describes. Throws OptionError if it is malformed.
  static Declarations from_json(std::string_view json);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// What the model's training task declared of the columns that it reads. The model refuses rows that break
/// it.
const Declarations& declarations_of(const Model& model);

}  // namespace cauce
