// Cutting text into rows and cells, which Arrow does. No other file knows about quotes.
#pragma once

#include "text_source.hpp"

namespace cauce {

/// A row, with its cells trimmed.
struct CsvRow {
  std::size_t width = 0;
  Names cells = {};
  TextBlock text = {};  // Up to and with its line end.

  /// The number of cells up to the last that holds something.
  std::size_t extent() const;
};

/// Up to `count` rows from `offset` on, of any width, but for those with nothing in them. It stops at a row
/// that is too long, and throws DataError for one with too many cells.
std::vector<CsvRow> first_rows(const TextFile& file, std::size_t offset, char separator, std::size_t count);

/// The rows from `offset` on. Parsing throws DataError for one that does not have `width` cells.
TextFormat csv_format(const TextFile& file, std::size_t offset, char separator, std::size_t width);

}  // namespace cauce
