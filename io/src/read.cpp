#include <cauce/core/ascii.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/spelling.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/io/read.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "furniture.hpp"
#include "table_reader.hpp"

namespace cauce {
namespace {

std::shared_ptr<const InputFile> opened(const std::filesystem::path& path, const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw OptionError{"the option 'decimal' is {:?}; expected '.' or ','", *options.decimal};
  }
  if (options.separator && std::string_view{"\"\r\n"}.find(*options.separator) != std::string_view::npos) {
    throw OptionError{"the option 'separator' cannot be {:?}", *options.separator};
  }
  return std::make_shared<InputFile>(path);
}

/// The first bytes of the text that are not white space.
std::string first_marks(const TextFile& file) {
  TextWindow window{file};
  std::string marks;
  while (marks.size() < 3) {
    window.skip_over(" \t\r\n");
    if (window.peek(1).empty()) break;
    marks += window.take(1).text();
  }
  return marks;
}

TableSource source_of(const std::filesystem::path& path, const ReadOptions& options) {
  const std::shared_ptr<const InputFile> input = opened(path, options);
  // A column name may start with the same four letters, but not go on as Parquet's first field does.
  if (input->starts_with("PAR1\x15")) return parquet_source(*input, options);
  const TextFile file{input, options.encoding};
  const std::string marks = first_marks(file);
  if (marks == "[{\"") {
    throw DataError{"'{}' is one JSON list; expected JSON Lines, with an object on each line", file.name()};
  }
  const bool is_json = marks.starts_with("{\"") || marks.starts_with("{}");
  return is_json ? json_lines_source(file, options) : csv_source(file, options);
}

/// The type to read a declared column as, if the declaration shows it.
std::optional<Field> field_of(const Declaration& declared) {
  const auto is_word = [](const std::string& category) { return !parse_number<double>(category); };
  if (declared.type == ColumnType::category || std::ranges::any_of(declared.categories, is_word))
    return Field{declared.name, ColumnType::category, Dictionary{declared.categories}};
  if (declared.type == ColumnType::timestamp) return Field{declared.name, ColumnType::timestamp};
  // An integer field keeps whole numbers exact, and takes fractions too.
  if (declared.type || declared.min || declared.max) return Field{declared.name, ColumnType::integer};
  return std::nullopt;
}

/// Stays one table ahead, so that it knows the last when it hands it out.
class ChunkReader {
 public:
  ChunkReader(const TableSource& source, const ReadOptions& options, std::size_t chunk_bytes)
      : reader_{source, options},
        portions_{source.open(chunk_bytes)},
        may_end_in_total_{source.notation != Notation::binary},
        ahead_{read_some()} {
    if (!ahead_) ahead_ = reader_.read_whole();
  }

  std::optional<Table> next() {
    if (!ahead_) return std::nullopt;
    Table table = *std::exchange(ahead_, read_some());
    if (!may_end_in_total_) return table;
    if (!ahead_) return totals_.without_total(table);
    totals_.add(table);
    return table;
  }

 private:
  std::optional<Table> read_some() {
    while (const std::optional<Portion> portion = portions_()) {
      if (Table table = reader_.read_next(*portion); table.rows() > 0) return table;
    }
    return std::nullopt;
  }

  TableReader reader_;
  PortionReader portions_;
  bool may_end_in_total_;
  Totals totals_;
  std::optional<Table> ahead_;
};

}  // namespace

void warn_of_unread(const std::string& file_name, const Names& columns, const ReadOptions& options) {
  if (columns.empty() || options.schema) return;
  warn(fmt::format("'{}' has lists or the like in {}, which a table cannot hold and so leaves out", file_name,
                   quoted_list(columns)));
}

Table read_csv(const std::filesystem::path& path, const ReadOptions& options) {
  return TableReader{csv_source({opened(path, options), options.encoding}, options), options}.read_whole();
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  return TableReader{source_of(path, options), options}.read_whole();
}

Task read_task(const std::filesystem::path& path, const Roles& roles, const Declarations& declarations,
               ReadOptions options) {
  const Declarations kept = declarations.filtered(
      [&](const Declaration& declared) { return std::ranges::count(options.drop, declared.name) == 0; });
  for (const Declaration& declared : kept.columns()) {
    if (std::optional<Field> field = field_of(declared)) options.types.push_back(*std::move(field));
  }
  const Names typed{roles.target, roles.weight, roles.time};
  for (const std::string& id : roles.ids) {
    if (std::ranges::count(typed, id) == 0) options.types.push_back({id, ColumnType::category});
  }
  TableReader reader{source_of(path, options), options};
  const Table table = reader.read_whole();
  if (table.rows() == 0) throw DataError{"'{}' has a header but no rows", path.string()};
  std::vector<NamedColumn> columns;
  for (std::string& name : respell_names(table.names(), Dictionary{roles.columns()}))
    columns.push_back({std::move(name), table[columns.size()]});
  return Task{Table{std::move(columns), table.rows()}, roles}.with_declarations(
      Declarations{{kept.columns().begin(), kept.columns().end()}, reader.conventions()});
}

ReadOptions reading_for(const Model& model, ReadOptions options) {
  options.schema = model.input_schema();
  options.usual = declarations_of(model).conventions();
  return options;
}

TableChunks::TableChunks(const std::filesystem::path& path, ReadOptions options, std::size_t chunk_bytes)
    : source_{std::make_shared<TableSource>(source_of(path, options))},
      options_{std::move(options)},
      chunk_bytes_{std::max<std::size_t>(chunk_bytes, 1)} {}

TableChunks::Reader TableChunks::open() const {
  return std::bind_front(&ChunkReader::next, std::make_shared<ChunkReader>(*source_, options_, chunk_bytes_));
}

}  // namespace cauce
