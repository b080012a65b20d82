/// Tables to files, in the format that the name asks for: Parquet for .parquet, gzipped CSV for .gz, and
/// otherwise CSV. A file appears whole or not at all.
///
///     write_table(table, "sales.parquet");
#pragma once

#include <cauce/core/table.hpp>

#include <filesystem>

namespace cauce {

/// Writes a file table by table. One-hot columns become a number column for each level.
class TableWriter {
 public:
  /// Throws OptionError if the name is that of a format that cauce does not write, such as .xlsx.
  explicit TableWriter(const std::filesystem::path& path);
  /// Discards what was written, unless it was committed.
  ~TableWriter();

  /// Appends rows. Throws DataError if their columns are not those of the first table.
  void write(const Table& table);
  /// Puts the file in place, after one table or more.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes one table.
void write_table(const Table& table, const std::filesystem::path& path);

}  // namespace cauce
