#include "csv_parser.hpp"

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "arrow_status.hpp"
#include "cell_space.hpp"
#include "read_limits.hpp"

namespace cauce {
namespace {

using arrow::csv::BlockParser;

arrow::csv::ParseOptions parse_options(char separator, arrow::csv::InvalidRowHandler on_invalid_row = {}) {
  return {
      .delimiter = separator, .newlines_in_values = true, .invalid_row_handler = std::move(on_invalid_row)};
}

/// Parses up to `rows` rows of `text`, and says how many bytes they took. A width of -1 is the first row's.
std::pair<std::unique_ptr<BlockParser>, std::size_t> parse(std::string_view text,
                                                           arrow::csv::ParseOptions options,
                                                           std::int32_t width, std::int32_t rows) {
  auto parser =
      std::make_unique<BlockParser>(arrow::system_memory_pool(), std::move(options), width, -1, rows);
  std::uint32_t taken = 0;
  check(parser->ParseFinal(text, &taken));
  return {std::move(parser), taken};
}

[[gnu::noinline]] std::string_view cleaned(std::string_view cell, bool is_quoted) {
  cell = without_space_around(cell);
  // Arrow sees no quoting in `a, "b"`, because of the space.
  const bool has_quotes = !is_quoted && cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return has_quotes ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

inline std::string_view cell_text(const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
  const std::string_view cell{reinterpret_cast<const char*>(bytes), size};
  const auto is_ascii_letter_or_sign = [](char byte) { return static_cast<signed char>(byte) > '"'; };
  const bool is_clean =
      cell.empty() || (is_ascii_letter_or_sign(cell.front()) && is_ascii_letter_or_sign(cell.back()));
  return is_clean ? cell : cleaned(cell, is_quoted);
}

/// How many bytes of `text` are whole rows.
std::size_t lexed_rows(std::string_view text, char separator) {
  arrow::csv::ParseOptions options = parse_options(separator);
  options.newlines_in_values = text.find('"') != std::string_view::npos;  // Arrow then skips the lexing.
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  check(arrow::csv::MakeChunker(options)->Process(std::make_shared<arrow::Buffer>(text), &whole, &partial));
  return whole->size();
}

/// The same, mostly from the end of the text alone. A quote after ordinary text either closes a cell or
/// stands for itself, so a separator or line end that follows it is outside quotes, whatever came before.
std::size_t whole_rows(std::string_view text, char separator) {
  const auto ends_cell = [&](char byte) { return byte == separator || byte == '\r' || byte == '\n'; };
  for (std::size_t end = std::max<std::size_t>(text.size() - text.size() / 16, 2); end < text.size(); ++end) {
    if (text[end - 1] != '"' || !ends_cell(text[end]) || text[end - 2] == '"' || ends_cell(text[end - 2]))
      continue;
    if (const std::size_t rest = lexed_rows(text.substr(end), separator); rest > 0) return end + rest;
    break;
  }
  return lexed_rows(text, separator);
}

/// The first row of `text`, and the bytes that it takes. Of a row with too many cells, it keeps none.
std::pair<CsvRow, std::size_t> first_row(std::string_view text, char separator) {
  const auto [parser, taken] = parse(text, parse_options(separator), -1, 1);
  CsvRow row{.width = static_cast<std::size_t>(parser->num_cols())};
  if (row.width > max_columns) return {row, taken};
  check(parser->VisitLastRow([&](const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
    row.cells.emplace_back(cell_text(bytes, size, is_quoted));
    return arrow::Status::OK();
  }));
  return {std::move(row), taken};
}

/// A block's rows, without those that have nothing in them.
class CsvBlock : public ParsedBlock {
 public:
  CsvBlock(const TextFile& file, const TextBlock& block, char separator, std::size_t width);

  std::size_t rows() const override;
  std::span<const std::string_view> column(std::size_t position) override;
  std::size_t offset_of(std::size_t row) const override;

 private:
  void find_empty_rows();

  const TextBlock& block_;
  char separator_;
  std::unique_ptr<BlockParser> parser_;
  Rows empty_rows_;
  std::vector<std::string_view> cells_;
};

CsvBlock::CsvBlock(const TextFile& file, const TextBlock& block, char separator, std::size_t width)
    : block_{block}, separator_{separator} {
  std::optional<arrow::csv::InvalidRow> ragged;
  const auto on_invalid_row = [&](const arrow::csv::InvalidRow& row) {
    if (ragged) return arrow::csv::InvalidRowResult::Skip;
    const CsvRow cells = first_row(row.text, separator).first;
    if (cells.extent() > 0 || cells.width > max_columns) ragged.emplace(row);
    return arrow::csv::InvalidRowResult::Skip;
  };
  // Arrow makes room for as many rows as it may meet, and each takes a byte for every cell.
  const std::size_t most_rows = block.bytes.size() / width + 2;
  parser_ = parse(block.text(), parse_options(separator, on_invalid_row), width, most_rows).first;
  if (ragged) {
    throw DataError{"{}: found {} cell{}, but the table has {} columns: {:.60}",
                    file.place(block.offset_of(ragged->text)),
                    ragged->actual_columns,
                    ragged->actual_columns == 1 ? "" : "s",
                    width,
                    fmt::format("{:?}", ragged->text.substr(0, 256))};
  }
  find_empty_rows();
}

void CsvBlock::find_empty_rows() {
  Rows candidates(parser_->num_rows());
  std::iota(candidates.begin(), candidates.end(), 0);
  // A row of missing cells is written with quotes in its first cell alone.
  std::vector<bool> is_marked(candidates.size());
  for (std::int32_t position = 0; position < parser_->num_cols() && !candidates.empty(); ++position) {
    std::vector<bool> is_filled;
    check(parser_->VisitColumn(position, [&](const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
      if (is_quoted) is_marked[is_filled.size()] = position == 0;
      is_filled.push_back(!cell_text(bytes, size, is_quoted).empty());
      return arrow::Status::OK();
    }));
    std::erase_if(candidates, [&](std::size_t row) -> bool { return is_filled[row]; });
  }
  std::erase_if(candidates, [&](std::size_t row) -> bool { return is_marked[row]; });
  empty_rows_ = std::move(candidates);
}

std::size_t CsvBlock::rows() const { return parser_->num_rows() - empty_rows_.size(); }

std::span<const std::string_view> CsvBlock::column(std::size_t position) {
  cells_.resize(parser_->num_rows());
  std::string_view* next = cells_.data();
  check(parser_->VisitColumn(position, [&](const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
    *next++ = cell_text(bytes, size, is_quoted);
    return arrow::Status::OK();
  }));
  if (empty_rows_.empty()) return cells_;
  for (const std::size_t row : empty_rows_) cells_[row] = {};
  std::erase_if(cells_, [](std::string_view cell) { return cell.data() == nullptr; });
  return cells_;
}

std::size_t CsvBlock::offset_of(std::size_t row) const {
  for (const std::size_t empty : empty_rows_) row += empty <= row ? 1 : 0;
  const auto skip = [](const arrow::csv::InvalidRow&) { return arrow::csv::InvalidRowResult::Skip; };
  const std::size_t taken =
      parse(block_.text(), parse_options(separator_, skip), parser_->num_cols(), row + 1).second;
  return block_.offset + block_.text().find_last_not_of("\r\n", taken - 1);
}

}  // namespace

std::size_t CsvRow::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

std::vector<CsvRow> first_rows(const TextFile& file, std::size_t offset, char separator, std::size_t count) {
  TextWindow window{file};
  window.skip(offset);
  std::vector<CsvRow> rows;
  // A few very long rows show enough.
  for (std::size_t bytes = 0; rows.size() < count && (rows.size() < 6 || bytes < (1 << 20));) {
    window.skip_over("\r\n");
    // Arrow allocates for all the text it is given, so it gets a window that grows until the row fits.
    std::size_t size = 1024;
    while (window.peek(size).size() == size && whole_rows(window.peek(size), separator) == 0) {
      if (size == max_row_bytes) return rows;
      size *= 4;
    }
    if (window.peek(size).empty()) break;
    auto [row, taken] = first_row(window.peek(size), separator);
    row.text = window.take(taken);
    if (row.width > max_columns) {
      throw DataError{"{}: found {} cells, which is past the limit of {} columns",
                      file.place(row.text.offset), row.width, max_columns};
    }
    if (row.extent() == 0) continue;
    bytes += taken;
    rows.push_back(std::move(row));
  }
  return rows;
}

TextFormat csv_format(const TextFile& file, std::size_t offset, char separator, std::size_t width) {
  const auto cut = [separator](std::string_view text, bool is_last) {
    const std::size_t whole = whole_rows(text, separator);
    // Only the last row may lack a line end, and then adding one must complete it.
    const std::string_view rest = text.substr(whole);
    return is_last && whole_rows(std::string{rest} + '\n', separator) > rest.size() ? text.size() : whole;
  };
  return {file, [=](std::size_t block_bytes) { return blocks_of(file, offset, block_bytes, cut); },
          [=](const TextBlock& block) { return std::make_unique<CsvBlock>(file, block, separator, width); }};
}

}  // namespace cauce
