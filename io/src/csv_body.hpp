// The rows of a file, in blocks that are read in parallel.
#pragma once

#include "column_pieces.hpp"
#include "csv_layout.hpp"

namespace cauce {

class CsvBody {
 public:
  /// `source` must outlive it.
  CsvBody(const CsvSource& source, const CsvLayout& layout, std::size_t block_bytes);

  /// Each column as plain integers, plain numbers or text, from the first `most_blocks` blocks.
  std::vector<Column> read(std::vector<CellRules> rules, std::size_t most_blocks = SIZE_MAX) const;
  /// The file and line of a row, for a message.
  std::string place(std::size_t row) const;

 private:
  ParsedBlock parse(std::size_t block) const { return {source_, blocks_[block], separator_, width_}; }

  const CsvSource& source_;
  char separator_;
  std::size_t width_;
  std::vector<std::string_view> blocks_;
};

}  // namespace cauce
