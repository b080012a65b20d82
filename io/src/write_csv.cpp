#include "write_csv.hpp"

#include <cauce/core/ascii.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/io/csv.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace cauce {
namespace {

std::string escaped(std::string text) {
  const std::string_view start = trimmed(text);
  const bool could_run =
      start.size() > 1 && start.find_first_of("=+-@\r") == 0 && !parse_number<double>(start);
  if (could_run) text.insert(0, "'");
  if (text.find_first_of("\",;\t|\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

/// Writes the cells of one column.
class CellWriter {
 public:
  explicit CellWriter(const Column& column) : column_{column} {
    if (column.type() == ColumnType::number) numbers_ = column.numbers();
    if (column.type() != ColumnType::category) return;
    for (const std::string& level : column.levels().levels()) levels_.push_back(escaped(level));
  }

  void append(std::size_t row, std::string& text) const {
    if (column_.type() == ColumnType::category) {
      if (const Code code = column_.codes()[row]; code != missing_code) text += levels_[code];
    } else if (column_.type() == ColumnType::one_hot) {
      const Code code = column_.codes()[row];
      for (Code level = 0; std::cmp_less(level, column_.feature_count()); ++level)
        text += level == code ? "1," : "0,";
      text.pop_back();
    } else if (column_.type() != ColumnType::number) {
      text += column_.text(row);
    } else if (!std::isnan(numbers_[row])) {
      std::array<char, 32> digits;
      text.append(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), numbers_[row]).ptr);
    }
  }

 private:
  Column column_;
  Array<double> numbers_;
  Names levels_;
};

}  // namespace

std::string csv_header(const Table& table) {
  std::string header;
  for (const std::string& name : table.feature_names()) header += escaped(name) + ',';
  if (!header.empty()) header.pop_back();
  return header + '\n';
}

void write_csv_rows(const Table& table, const std::function<void(std::string_view)>& sink) {
  std::vector<CellWriter> writers;
  for (const auto& [name, column] : table.columns()) {
    if (column.type() == ColumnType::one_hot) require_dense({{name, column}});
    if (column.feature_count() > 0) writers.emplace_back(column);
  }
  if (writers.empty()) return;

  const std::size_t rows_per_piece = 20'000 / table.feature_count() + 1;
  const std::size_t rows_per_round = 64 * rows_per_piece;
  for (std::size_t first = 0; first < table.rows(); first += rows_per_round) {
    const std::size_t rows = std::min(rows_per_round, table.rows() - first);
    Names pieces(block_count(rows, rows_per_piece));
    parallel_blocks(rows, rows_per_piece, [&](std::size_t begin, std::size_t end) {
      std::string text;
      for (std::size_t row = first + begin; row < first + end; ++row) {
        const std::size_t row_start = text.size();
        for (const CellWriter& writer : writers) {
          writer.append(row, text);
          text += ',';
        }
        // A line with nothing in its cells would be no row.
        if (text.size() == row_start + writers.size()) text.insert(row_start, "\"\"");
        text.back() = '\n';
      }
      pieces[begin / rows_per_piece] = std::move(text);
    });
    for (const std::string& piece : pieces) sink(piece);
  }
}

std::string to_csv_rows(const Table& table) {
  std::string text;
  write_csv_rows(table, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string to_csv(const Table& table) { return csv_header(table) + to_csv_rows(table); }

void write_csv(const Table& table, const std::filesystem::path& path) {
  AtomicFile file{path};
  file.write(csv_header(table));
  write_csv_rows(table, [&](std::string_view piece) { file.write(piece); });
  file.commit();
}

}  // namespace cauce
