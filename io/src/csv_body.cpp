#include "csv_body.hpp"

#include <cauce/core/parallel.hpp>

#include <algorithm>

namespace cauce {

CsvBody::CsvBody(const CsvSource& source, const CsvLayout& layout, std::size_t block_bytes)
    : source_{source},
      separator_{layout.separator},
      width_{layout.names.size()},
      blocks_{blocks_of(source, layout.body, layout.separator, block_bytes)} {}

std::vector<Column> CsvBody::read(std::vector<CellRules> rules, std::size_t most_blocks) const {
  const std::size_t count = std::min(blocks_.size(), most_blocks);
  std::vector pieces(width_, std::vector<ColumnPiece>(count));
  const auto read_where = [&](const auto& is_wanted) {
    parallel_for(count, [&](std::size_t block) {
      Rows wanted;
      for (std::size_t position = 0; position < width_; ++position) {
        if (is_wanted(pieces[position][block], rules[position])) wanted.push_back(position);
      }
      if (wanted.empty()) return;
      ParsedBlock parsed = parse(block);
      for (const std::size_t position : wanted)
        pieces[position][block] = {parsed.column(position), rules[position]};
    });
  };
  read_where([](const ColumnPiece&, const CellRules&) { return true; });

  // One block of text makes a whole column text, so its blocks that held only numbers are read again.
  for (std::size_t position = 0; position < width_; ++position) {
    rules[position].as_text = std::ranges::any_of(pieces[position], &ColumnPiece::is_text);
  }
  read_where(
      [](const ColumnPiece& piece, const CellRules& rule) { return rule.as_text && !piece.is_text(); });

  std::vector<Column> columns(width_);
  parallel_for(width_, count > 1 ? SIZE_MAX : 0,
               [&](std::size_t position) { columns[position] = joined(std::move(pieces[position])); });
  return columns;
}

std::string CsvBody::place(std::size_t row) const {
  for (std::size_t block = 0;; ++block) {
    const ParsedBlock parsed = parse(block);
    if (row < parsed.rows()) return source_.place(parsed.end_of(row));
    row -= parsed.rows();
  }
}

}  // namespace cauce
