/// Tables from and to delimited text. docs/reading.md has the rules.
///
///     const Table table = read_csv("service.csv");
///     write_csv(table.select({"uso", "canal"}), "two_columns.csv");
#pragma once

#include <cauce/core/date_spelling.hpp>
#include <cauce/core/schema.hpp>

#include <filesystem>
#include <optional>

namespace cauce {

/// What a file may leave open. A file that needs one of these is refused with a message that names it.
struct CsvOptions {
  std::optional<char> separator = {};   ///< By default a comma, semicolon, tab or bar, whichever fits.
  std::optional<bool> header = {};      ///< Without one, the columns are column_1, column_2 and so on.
  std::optional<char> decimal = {};     ///< '.' or ','.
  std::optional<DateOrder> dates = {};  ///< For dates that could be read both ways.
  Names missing = {};                   ///< Further spellings of a missing cell, in columns of any type.
  Names text = {};                      ///< Columns to keep as text, whatever they look like.
  /// The types to read, such as a model's `input_schema()`. A name or level that differs from one of the
  /// schema's only by letter case is read as that one. Other columns come as plain numbers or text, and never
  /// fail.
  std::optional<Schema> schema = {};
};

/// Reads a UTF-8 file or pipe. Each column's type comes from all its cells. Throws FileError if the file
/// cannot be read, and DataError, naming the line, if it is malformed or ambiguous.
Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {});

/// The table as comma-separated text with a header. Numbers keep every digit. Text that a spreadsheet would
/// run as a formula gets an apostrophe in front.
std::string to_csv(const Table& table);

/// Writes what `to_csv` gives. If that fails, the file that was there stays whole.
void write_csv(const Table& table, const std::filesystem::path& path);

}  // namespace cauce
