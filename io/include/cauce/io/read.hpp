/// Tables from CSV, JSON Lines and Parquet, whole or in chunks. docs/reading.md has the rules.
///
///     const Model model = pipeline.fit(read_task("sales.csv", {.target = "churned"}));
///     auto next = TableChunks{"new.csv.gz", reading_for(model)}.open();
///     while (const std::optional<Table> chunk = next()) use(model.predict(*chunk));
#pragma once

#include <cauce/core/declarations.hpp>
#include <cauce/io/read_options.hpp>

namespace cauce {

struct TableSource;

/// Reads a file or pipe in the format that its first bytes show. Throws as `read_csv` does.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads a table to fit on. Declared types are read as such, and ids as text. The task carries the
/// declarations and how the file is spelled, and so does a model that is fitted on it.
Task read_task(const std::filesystem::path& path, const Roles& roles, const Declarations& declarations = {},
               ReadOptions options = {});

/// `options`, with the model's input schema and how its training file was spelled.
ReadOptions reading_for(const Model& model, ReadOptions options = {});

/// A file as a stream of tables, which takes the memory of a few of them. Without a schema in the options,
/// the first table decides the types.
class TableChunks {
 public:
  /// Gives the next table, or none at the end. A file with no rows gives one empty table.
  using Reader = std::function<std::optional<Table>()>;

  /// Opens the file, which may be a pipe. Each table comes from about `chunk_bytes` of it, unpacked.
  explicit TableChunks(const std::filesystem::path& path, ReadOptions options = {},
                       std::size_t chunk_bytes = std::size_t{4} << 20);

  /// A reader from the first row on.
  Reader open() const;

 private:
  std::shared_ptr<const TableSource> source_;
  ReadOptions options_;
  std::size_t chunk_bytes_;
};

}  // namespace cauce
