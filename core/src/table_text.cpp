#include <cauce/core/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cauce {
namespace {

std::string short_text(const Column& column, std::size_t row) {
  if (column.type() != ColumnType::number || column.is_missing(row)) return column.text(row);
  return fmt::format("{:.6g}", column.slice(row, 1).numbers()[0]);
}

std::size_t code_point_count(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string to_string(const Table& table, std::size_t most_rows) {
  const std::size_t shown = std::min(table.rows(), most_rows);
  std::vector<std::string> lines(shown + 1);
  for (const auto& [name, column] : table.columns()) {
    std::vector<std::string> cells{name};
    for (std::size_t row = 0; row < shown; ++row) cells.push_back(short_text(column, row));
    std::size_t width = 0;
    for (std::string& cell : cells) {
      // A control character in the data must not break the layout or command the terminal.
      std::ranges::replace_if(cell, [](unsigned char byte) { return byte < ' '; }, ' ');
      width = std::max(width, code_point_count(cell));
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += is_numeric(column.type()) ? fmt::format("{:>{}}  ", cells[line], width)
                                               : fmt::format("{:<{}}  ", cells[line], width);
    }
  }
  if (shown < table.rows()) lines.push_back(fmt::format("... {} rows in all", table.rows()));

  std::string text;
  for (const std::string& line : lines) text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  text.pop_back();
  return text;
}

}  // namespace cauce
