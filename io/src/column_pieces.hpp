// The fast first reading of text: each column as plain integers, numbers or ISO dates, or else as written.
#pragma once

#include "coder.hpp"
#include "table_source.hpp"

namespace cauce {

/// Cells with nothing in them, which suit a column of any type.
struct EmptyCells {
  std::size_t count = 0;
};

struct TextCells {
  Array<Code> codes;
  std::string joined_levels;
  Rows level_ends;
};

/// One column's cells in one block.
using ColumnPiece = std::variant<EmptyCells, Column, TextCells>;

ColumnPiece piece_of(std::span<const std::string_view> cells, const CellRules& rules);

/// Copies pieces into their column's final memory, so that they need not all be held.
class ColumnBuilder {
 public:
  /// It makes room for `expected_rows` in all. Memory that it never fills costs nothing.
  void append(const ColumnPiece& piece, std::size_t expected_rows);
  /// Whether the column is text, which it is if a piece is or if the pieces' types do not mix.
  bool is_text() const { return is_mixed_ || type_ == ColumnType::category; }
  /// Whether it is text, but some pieces were not and must be read again.
  bool is_mixed() const { return is_mixed_; }
  Column finish() &&;

 private:
  template <class T>
  class Growing {
   public:
    /// The first of `count` more cells.
    T* extend(std::size_t count, std::size_t expected);
    Array<T> finish() && { return Array<T>{std::move(cells_)}.slice(0, size_); }

   private:
    Buffer<T> cells_;
    std::size_t size_ = 0;
  };

  bool make_way_for(ColumnType type);
  void append_missing(std::size_t count);
  void append_texts(const TextCells& texts);

  std::optional<ColumnType> type_;
  bool is_mixed_ = false;
  std::size_t leading_empty_cells_ = 0;
  std::size_t expected_rows_ = 0;
  Growing<std::int64_t> integers_;
  Growing<double> numbers_;
  Growing<Code> codes_;
  Coder<std::string> coder_;
};

}  // namespace cauce
