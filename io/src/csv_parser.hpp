// Cutting text into rows and cells, which Arrow does. No other file knows about quotes.
#pragma once

#include <cauce/core/array.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace arrow::csv {
class BlockParser;
}

namespace cauce {

/// A file's whole text, and how to name a place in it.
struct CsvSource {
  std::string name;
  std::string_view text;

  /// "'sales.csv', line 12" for a byte of the text.
  std::string place(const char* byte) const;
};

/// `bytes` after any byte-order mark. Throws DataError, naming the line, if they are not UTF-8.
CsvSource utf8_source(std::string name, const Array<std::byte>& bytes);

/// A row, with its cells trimmed.
struct CsvRow {
  std::vector<std::string> cells;
  std::string_view text;  // Up to and with its line end.

  /// The number of cells up to the last that holds something.
  std::size_t extent() const;
};

/// Up to `count` rows from the start of `text`, of any width, but for those with nothing in them.
std::vector<CsvRow> first_rows(std::string_view text, char separator, std::size_t count);

/// `body` cut between rows into blocks of about `block_bytes`. Throws DataError if a quote is never closed.
std::vector<std::string_view> blocks_of(const CsvSource& source, std::string_view body, char separator,
                                        std::size_t block_bytes);

/// The cells of a block, without its rows that have nothing in them.
class ParsedBlock {
 public:
  /// Throws DataError for a row that does not have `width` cells.
  ParsedBlock(const CsvSource& source, std::string_view block, char separator, std::size_t width);
  ~ParsedBlock();

  std::size_t rows() const;
  /// A column's cells, trimmed. They are valid until the next call.
  std::span<const std::string_view> column(std::size_t position);
  /// The last byte of a row in the file's text.
  const char* end_of(std::size_t row) const;

 private:
  void find_empty_rows();

  std::string_view block_;
  char separator_;
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  Rows empty_rows_;
  std::vector<std::string_view> cells_;
};

}  // namespace cauce
