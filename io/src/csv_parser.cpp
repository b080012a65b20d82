#include "csv_parser.hpp"

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>
#include <arrow/util/utf8.h>
#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cauce {
namespace {

using arrow::csv::BlockParser;

constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
constexpr std::int32_t all_rows = std::numeric_limits<std::int32_t>::max();

void check(const arrow::Status& status) {
  if (!status.ok()) throw DataError{"{}", status.message()};
}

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

std::string_view cell_text(const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
  std::string_view cell{reinterpret_cast<const char*>(bytes), size};
  const auto is_ascii_letter_or_sign = [](char byte) { return static_cast<signed char>(byte) > '"'; };
  if (cell.empty() || (is_ascii_letter_or_sign(cell.front()) && is_ascii_letter_or_sign(cell.back())))
    return cell;

  constexpr std::string_view no_break_space = "\u00a0";
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trimmed(cell);
    if (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
    if (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  }
  // Arrow sees no quoting in `a, "b"`, because of the space.
  const bool has_quotes = !is_quoted && cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return has_quotes ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// How many bytes of `text` are whole rows.
std::size_t whole_rows(std::string_view text, char separator) {
  arrow::csv::ParseOptions options = parse_options(separator);
  options.newlines_in_values = text.find('"') != std::string_view::npos;  // Arrow then skips the lexing.
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  check(arrow::csv::MakeChunker(options)->Process(std::make_shared<arrow::Buffer>(text), &whole, &partial));
  return whole->size();
}

}  // namespace

std::string CsvSource::place(const char* byte) const {
  std::size_t line = 1;
  for (const char* at = text.data(); at != byte; ++at) line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return fmt::format("'{}', line {}", name, line);
}

CsvSource utf8_source(std::string name, const Array<std::byte>& bytes) {
  CsvSource source{std::move(name), {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  if (source.text.starts_with("\ufeff")) source.text.remove_prefix(3);
  arrow::util::InitializeUTF8();
  const auto is_text = [](std::string_view part) {
    return part.find('\0') == std::string_view::npos && arrow::util::ValidateUTF8(part);
  };
  if (is_text(source.text)) return source;

  std::string_view rest = source.text;
  const auto next_line = [&] {
    return rest.substr(0, std::min(rest.find_first_of("\r\n"), rest.size()) + 1);
  };
  while (is_text(next_line())) rest.remove_prefix(next_line().size());
  throw DataError{"{}: the bytes are not UTF-8 text; save the file as CSV in UTF-8",
                  source.place(&rest.front())};
}

std::size_t CsvRow::extent() const {
  return std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); }).base() -
         cells.begin();
}

std::vector<CsvRow> first_rows(std::string_view text, char separator, std::size_t count) {
  std::vector<CsvRow> rows;
  while (rows.size() < count) {
    text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
    if (text.empty()) break;
    // Arrow allocates for all the text it is given, so it gets a window that grows until the row fits.
    std::size_t window = 4096;
    while (window < std::min(text.size(), max_row_bytes) &&
           whole_rows(text.substr(0, window), separator) == 0)
      window *= 4;
    const auto [parser, taken] = parse(text.substr(0, window), parse_options(separator), -1, 1);
    CsvRow row{{}, text.substr(0, taken)};
    check(parser->VisitLastRow([&](const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
      row.cells.emplace_back(cell_text(bytes, size, is_quoted));
      return arrow::Status::OK();
    }));
    text.remove_prefix(taken);
    if (row.extent() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<std::string_view> blocks_of(const CsvSource& source, std::string_view body, char separator,
                                        std::size_t block_bytes) {
  std::vector<std::string_view> blocks;
  for (std::size_t window = block_bytes; !body.empty();) {
    std::size_t size = whole_rows(body.substr(0, window), separator);
    // Only the last row may lack a line end, and then adding one must complete it.
    if (window >= body.size() &&
        whole_rows(std::string{body.substr(size)} + '\n', separator) > body.size() - size) {
      size = body.size();
    }
    if (size > 0) {
      blocks.push_back(body.substr(0, size));
      body.remove_prefix(size);
      window = block_bytes;
    } else if (window < std::min(body.size(), max_row_bytes)) {
      window *= 2;
    } else {
      throw DataError{"{}: {}", source.place(&body.front()),
                      window < body.size() ? "the row is past the limit of 64 MiB, or a quote is never closed"
                                           : "a quote is never closed"};
    }
  }
  return blocks;
}

ParsedBlock::ParsedBlock(const CsvSource& source, std::string_view block, char separator, std::size_t width)
    : block_{block}, separator_{separator} {
  std::optional<arrow::csv::InvalidRow> ragged;
  const auto on_invalid_row = [&](const arrow::csv::InvalidRow& row) {
    if (!ragged && !first_rows(row.text, separator, 1).empty()) ragged.emplace(row);
    return arrow::csv::InvalidRowResult::Skip;
  };
  parser_ = parse(block, parse_options(separator, on_invalid_row), width, all_rows).first;
  if (ragged) {
    throw DataError{"{}: found {} cell{}, but the table has {} columns: {:.60}",
                    source.place(&ragged->text.front()),
                    ragged->actual_columns,
                    ragged->actual_columns == 1 ? "" : "s",
                    width,
                    fmt::format("{:?}", ragged->text)};
  }
  find_empty_rows();
}

ParsedBlock::~ParsedBlock() = default;

void ParsedBlock::find_empty_rows() {
  Rows candidates(parser_->num_rows());
  std::iota(candidates.begin(), candidates.end(), 0);
  for (std::int32_t position = 0; position < parser_->num_cols() && !candidates.empty(); ++position) {
    std::vector<bool> is_filled;
    check(parser_->VisitColumn(position, [&](const std::uint8_t* bytes, std::uint32_t size, bool is_quoted) {
      // Quotes are the only way to write a missing cell in a file of one column.
      is_filled.push_back(!cell_text(bytes, size, is_quoted).empty() ||
                          (is_quoted && parser_->num_cols() == 1));
      return arrow::Status::OK();
    }));
    std::erase_if(candidates, [&](std::size_t row) -> bool { return is_filled[row]; });
  }
  empty_rows_ = std::move(candidates);
}

std::size_t ParsedBlock::rows() const { return parser_->num_rows() - empty_rows_.size(); }

std::span<const std::string_view> ParsedBlock::column(std::size_t position) {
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

const char* ParsedBlock::end_of(std::size_t row) const {
  for (const std::size_t empty : empty_rows_) row += empty <= row ? 1 : 0;
  const auto skip = [](const arrow::csv::InvalidRow&) { return arrow::csv::InvalidRowResult::Skip; };
  const std::size_t taken =
      parse(block_, parse_options(separator_, skip), parser_->num_cols(), row + 1).second;
  return &block_[block_.find_last_not_of("\r\n", taken - 1)];
}

}  // namespace cauce
