/// How a file spells its cells. A model remembers this of its training file.
///
///     const Conventions german{.decimal = ',', .dates = DateOrder::day_first};
#pragma once

#include <cauce/core/date_spelling.hpp>
#include <cauce/core/table.hpp>

#include <map>

namespace cauce {

/// What a file showed of its spelling, or what its reader was told.
struct Conventions {
  std::optional<char> decimal = {};               ///< '.' or ','.
  std::optional<DateOrder> dates = {};            ///< The order of day and month.
  Names missing = {};                             ///< Further spellings of a missing cell.
  std::map<std::string, std::string> signs = {};  ///< By column, the % or currency sign beside its numbers.

  bool operator==(const Conventions&) const = default;
};

}  // namespace cauce
