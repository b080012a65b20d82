// What each format offers the one reader of tables: names, and columns as they are written.
#pragma once

#include <cauce/io/read_options.hpp>

#include "text_file.hpp"

namespace cauce {

/// How the cells of one column are read. Those that are not plainly what they may be come as text.
struct CellRules {
  bool is_wanted = true;
  bool may_be_numbers = true;
  bool may_be_dates = true;
  std::optional<char> decimal = '.';  // With none, only integers are plain.
  std::span<const std::string> missing = {};
};

/// Some rows of a file.
struct Portion {
  /// A column for each of the rules. One that is not wanted may be anything of the right length.
  std::function<std::vector<Column>(std::span<const CellRules>)> read;
  /// The file and line of a row, for a message.
  std::function<std::string(std::size_t)> place;
};

/// Gives the next portion, or none at the end.
using PortionReader = std::function<std::optional<Portion>()>;

/// How a format spells a number.
enum class Notation {
  binary,        // It does not: it has types, and its text stays text.
  point,         // Always with a decimal point.
  likely_point,  // 1.234 is a fraction, unless something speaks for a decimal comma.
  either,        // 1.234 may as well be over a thousand.
};

/// A block of this size stays in a core's cache while it is parsed.
inline constexpr std::size_t usual_block_bytes = 256 << 10;

struct TableSource {
  std::string name;
  Names header;  // One for each column; empty where it has none.
  Notation notation;
  /// All the rows, parsed in blocks of about so many bytes. The result does not depend on that size.
  std::function<Portion(std::size_t)> whole;
  /// The rows in portions of about so many bytes.
  std::function<PortionReader(std::size_t)> open;
};

TableSource csv_source(const TextFile& file, const ReadOptions& options);
TableSource json_lines_source(const TextFile& file, const ReadOptions& options);
TableSource parquet_source(const InputFile& input, const ReadOptions& options);

/// Says that these columns, which hold lists or the like, are not read, unless the options make that plain.
void warn_of_unread(const std::string& file_name, const Names& columns, const ReadOptions& options);

}  // namespace cauce
