// What CSV and JSON Lines share: rows of text, in blocks that are parsed in parallel.
#pragma once

#include "table_source.hpp"

namespace cauce {

/// The cells of a block.
class ParsedBlock {
 public:
  virtual ~ParsedBlock() = default;
  virtual std::size_t rows() const = 0;
  /// A column's cells, trimmed. They are valid until the next call.
  virtual std::span<const std::string_view> column(std::size_t position) = 0;
  /// An offset in the file's text that lies in this row.
  virtual std::size_t offset_of(std::size_t row) const = 0;
};

struct TextFormat {
  TextFile file;
  /// The rows in blocks of about so many bytes.
  std::function<BlockReader(std::size_t)> open;
  /// The block must outlive the result.
  std::function<std::unique_ptr<ParsedBlock>(const TextBlock&)> parse;
};

TableSource text_source(const TextFormat& format, Names header, Notation notation);

/// Says how many bytes at the start of a text are whole rows, given whether the file ends there.
using RowCutter = std::function<std::size_t(std::string_view, bool)>;

/// The text from `offset` on, in blocks of whole rows. Reading throws DataError if a row does not end.
BlockReader blocks_of(const TextFile& file, std::size_t offset, std::size_t block_bytes,
                      RowCutter whole_rows);

/// Calls `work(i, block)` in parallel on each of the next `most` blocks, and says how many there were. If
/// several fail, the error is that of the first.
std::size_t on_next_blocks(const BlockReader& next, std::size_t most,
                           const std::function<void(std::size_t, const TextBlock&)>& work);

}  // namespace cauce
