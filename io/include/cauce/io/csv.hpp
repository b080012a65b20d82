/// Tables from and to delimited text. docs/reading.md has the rules.
///
///     const Table table = read_csv("service.csv");
///     write_csv(table.select({"uso", "canal"}), "two_columns.csv");
#pragma once

#include <cauce/io/read_options.hpp>

namespace cauce {

/// Reads delimited text from a file or pipe, gzipped or not. Each column's type comes from all its cells.
/// Throws FileError if the file cannot be read, and DataError, naming the line, if it is malformed or
/// ambiguous.
Table read_csv(const std::filesystem::path& path, const ReadOptions& options = {});

/// The table as comma-separated text with a header. Numbers keep every digit. Text that a spreadsheet would
/// run as a formula gets an apostrophe in front.
std::string to_csv(const Table& table);

/// The same without the header, to follow other rows.
std::string to_csv_rows(const Table& table);

/// Writes what `to_csv` gives. If that fails, the file that was there stays whole.
void write_csv(const Table& table, const std::filesystem::path& path);

}  // namespace cauce
