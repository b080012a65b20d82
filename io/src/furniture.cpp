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

bool ends_in_sum(const NamedColumn& named) {
  if (!is_numeric(named.column.type())) return false;
  const Array<double> cells = named.column.numbers();
  double sum = 0;
  for (const double cell : cells.slice(0, cells.size() - 1)) sum += std::isnan(cell) ? 0 : cell;
  return sum != 0 && std::abs(cells[cells.size() - 1] - sum) <= 1e-3 * std::abs(sum);  // It may be rounded.
}

}  // namespace

bool is_filler(const Column& column, std::size_t position) {
  if (column.missing_count() == column.size()) return true;
  if (position > 0 || column.type() != ColumnType::integer) return false;
  const Array<std::int64_t>& numbers = column.integers();
  const auto skips = [](std::int64_t a, std::int64_t b) { return b == missing_integer || b - 1 != a; };
  return (numbers[0] == 0 || numbers[0] == 1) && std::ranges::adjacent_find(numbers, skips) == numbers.end();
}

bool ends_in_totals(const Table& table) {
  return table.rows() > 2 && std::ranges::any_of(table.columns(), ends_in_total_label) &&
         std::ranges::any_of(table.columns(), ends_in_sum);
}

}  // namespace cauce
