// The second reading: what a column means whose cells are not all plain numbers.
#pragma once

#include <cauce/core/conventions.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/schema.hpp>

#include <functional>

namespace cauce {

/// A cell can be read in two ways, and nothing so far says which.
class InDoubt : public DataError {
 public:
  using DataError::DataError;
};

/// What is settled about the spelling of one column.
struct Spelling {
  std::optional<char> decimal;
  std::optional<DateOrder> dates;
};

/// A column as it was written. It looks at each distinct text once.
class TextColumn {
 public:
  /// `place` names the file and line of a row, for messages.
  TextColumn(std::string name, Column texts, std::function<std::string(std::size_t)> place);

  /// The decimal mark, if the column is all numbers with one and not with the other.
  std::optional<char> proven_decimal() const;
  /// The order of day and month, if the column is all dates in one and not in the other.
  std::optional<DateOrder> proven_dates() const;
  /// The % or currency sign of a column of numbers, if it has one.
  std::string sign() const;

  /// Numbers or timestamps if the cells are that, and otherwise categories. Throws DataError if it is in
  /// doubt.
  Column inferred(const Spelling& spelling) const;
  /// The column as `field` describes it. Throws DataError for a cell that is no such value.
  Column as(const Field& field, const Spelling& spelling) const;

 private:
  bool are_all_numbers(char decimal) const;
  bool are_all_dates(DateOrder order) const;
  Column numbers(std::optional<char> decimal) const;
  Column timestamps(std::optional<DateOrder> order) const;
  Column with_one_spelling_of_booleans() const;
  void refuse_stray_words(const std::function<bool(const std::string&)>& is_value,
                          std::string_view values) const;
  template <class Exception = DataError>
  [[noreturn]] void fail(Code level, std::string_view fault) const;

  std::string name_;
  Column texts_;
  std::function<std::string(std::size_t)> place_;
  std::vector<Code> values_;  // The levels that are not missing markers.
};

}  // namespace cauce
