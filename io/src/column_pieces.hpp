// The fast first reading of a file: each column as plain integers, plain numbers, or else its text.
#pragma once

#include <cauce/core/table.hpp>

#include "csv_parser.hpp"

namespace cauce {

/// How the cells of one column are read.
struct CellRules {
  bool as_text = false;
  char decimal = '.';
  std::span<const std::string> missing = {};
};

/// One column's cells in one block.
class ColumnPiece {
 public:
  ColumnPiece() = default;
  ColumnPiece(std::span<const std::string_view> cells, const CellRules& rules);

  bool is_text() const { return std::holds_alternative<Texts>(cells_); }
  std::size_t size() const;

  /// The pieces as one column. Either all are text or none is.
  friend Column joined(std::vector<ColumnPiece> pieces);

 private:
  struct Texts {
    std::vector<Code> codes;
    Names levels;
  };

  static Texts read_texts(std::span<const std::string_view> cells, const CellRules& rules);

  std::variant<std::vector<std::int64_t>, std::vector<double>, Texts> cells_;
};

}  // namespace cauce
