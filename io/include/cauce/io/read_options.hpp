/// What a reader may be told about a file. docs/reading.md has the rules.
///
///     const Table table = read_table("sales.csv", {.decimal = ',', .encoding = "windows-1252"});
#pragma once

#include <cauce/core/conventions.hpp>
#include <cauce/core/schema.hpp>

#include <filesystem>
#include <optional>

namespace cauce {

/// What a file may leave open. A file that needs one of these is refused with a message that names it.
struct ReadOptions {
  std::optional<char> separator = {};   ///< By default a comma, semicolon, tab or bar, whichever fits.
  std::optional<bool> header = {};      ///< Without one, the columns are column_1, column_2 and so on.
  std::optional<char> decimal = {};     ///< '.' or ','.
  std::optional<DateOrder> dates = {};  ///< For dates that could be read both ways.
  std::string encoding = "UTF-8";       ///< Any name that ICU knows. A byte-order mark overrules it.
  Names missing = {};                   ///< Further spellings of a missing cell, in columns of any type.
  Names text = {};                      ///< Columns to keep as text, whatever they look like.
  Names drop = {};                      ///< Columns to leave out unread.
  std::vector<Field> types = {};        ///< The types of these columns, if the file has them.
  /// Columns that the file must have, and their types. Other columns come as they are written, and never
  /// fail. Here and in `types`, a name or level matches as in `Schema::conform`.
  std::optional<Schema> schema = {};
  /// How an earlier file was spelled. It settles only what this one leaves in doubt.
  Conventions usual = {};
};

}  // namespace cauce
