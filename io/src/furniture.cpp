#include "furniture.hpp"

#include <cauce/core/ascii.hpp>

#include <algorithm>
#include <cmath>

namespace cauce {
namespace {

bool ends_in_total_label(const NamedColumn& named) {
  std::string word = ascii_lower(named.column.text(named.column.size() - 1));
  if (word.ends_with(':')) word.pop_back();
  return word == "total" || word == "totals" || word == "grand total" || word == "sum" || word == "summe" ||
         word == "suma";
}

}  // namespace

bool is_filler(const Column& column, std::size_t position) {
  if (column.missing_count() == column.size()) return true;
  if (position > 0 || column.type() != ColumnType::integer) return false;
  const Array<std::int64_t>& numbers = column.integers();
  const auto skips = [](std::int64_t a, std::int64_t b) { return b == missing_integer || b - 1 != a; };
  return (numbers[0] == 0 || numbers[0] == 1) && std::ranges::adjacent_find(numbers, skips) == numbers.end();
}

void Totals::add(const Table& table) {
  rows_ += table.rows();
  sums_.resize(table.columns().size());
  for (std::size_t position = 0; position < sums_.size(); ++position) {
    if (!is_numeric(table[position].type())) continue;
    double sum = 0;
    for (const double cell : table[position].numbers()) sum += std::isnan(cell) ? 0 : cell;
    sums_[position] += sum;
  }
}

Table Totals::without_total(const Table& last_rows) {
  const std::size_t rows = last_rows.rows();
  if (rows == 0 || rows_ + rows <= 2 || std::ranges::none_of(last_rows.columns(), ends_in_total_label))
    return last_rows;
  Table above = last_rows.slice(0, rows - 1);
  add(above);
  for (std::size_t position = 0; position < sums_.size(); ++position) {
    if (!is_numeric(last_rows[position].type()) || sums_[position] == 0) continue;
    const double last = last_rows[position].slice(rows - 1, 1).numbers()[0];
    if (std::abs(last - sums_[position]) <= 1e-3 * std::abs(sums_[position]))
      return above;  // It may be rounded.
  }
  return last_rows;
}

}  // namespace cauce
