// Finding the table in a file: its separator, its header, and where its rows begin.
#pragma once

#include <cauce/io/csv.hpp>

#include "csv_parser.hpp"

namespace cauce {

struct CsvLayout {
  char separator;
  Names names;            // One for each cell of a row; empty where the header has none.
  std::string_view body;  // The text after the header.
};

/// Throws DataError if the file is empty, or its first row may be either names or data.
CsvLayout layout_of(const CsvSource& source, const CsvOptions& options);

}  // namespace cauce
