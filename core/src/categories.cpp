#include <cauce/core/categories.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace cauce {
namespace {

/// The codes of `column`, each replaced by its entry in `new_codes`.
Column translated(const Column& column, std::vector<Code> new_codes, Dictionary levels) {
  new_codes.insert(new_codes.begin(), missing_code);
  Buffer<Code> codes{column.size()};
  std::ranges::transform(column.codes(), codes.begin(), [&](Code code) { return new_codes[code + 1]; });
  return Column::of_codes(std::move(codes), std::move(levels));
}

Column with_sorted_levels(const Column& column) {
  const Dictionary& old_levels = column.levels();
  std::vector<std::uint8_t> occurs(old_levels.size() + 1);
  for (const Code code : column.codes()) occurs[code + 1] = 1;
  std::vector<Code> order;
  for (std::size_t code = 0; code < old_levels.size(); ++code) {
    if (occurs[code + 1] != 0) order.push_back(static_cast<Code>(code));
  }
  const auto level_of = [&](Code code) -> const std::string& { return old_levels[code]; };
  const bool is_sorted = std::ranges::is_sorted(order, {}, level_of);
  if (is_sorted && order.size() == old_levels.size() && column.type() == ColumnType::category) return column;

  std::ranges::sort(order, {}, level_of);
  std::vector<Code> new_codes(old_levels.size(), missing_code);
  std::vector<std::string> levels;
  for (const Code code : order) {
    new_codes[code] = static_cast<Code>(levels.size());
    levels.push_back(old_levels[code]);
  }
  return translated(column, std::move(new_codes), Dictionary{std::move(levels)});
}

template <class T, class IsMissing>
Column by_value(const Column& column, const Array<T>& values, IsMissing is_missing) {
  std::unordered_map<T, Code> seen;
  Rows first_rows;
  Buffer<Code> codes{values.size()};
  for (std::size_t row = 0; row < values.size(); ++row) {
    codes[row] = missing_code;
    if (is_missing(values[row])) continue;
    const auto [entry, is_new] = seen.try_emplace(values[row], static_cast<Code>(first_rows.size()));
    if (is_new) first_rows.push_back(row);
    codes[row] = entry->second;
  }

  std::ranges::sort(first_rows, {}, [&](std::size_t row) { return values[row]; });
  std::vector<Code> ranks(first_rows.size() + 1, missing_code);
  std::vector<std::string> levels;
  for (const std::size_t row : first_rows) {
    ranks[codes[row] + 1] = static_cast<Code>(levels.size());
    levels.push_back(column.text(row));
  }
  for (Code& code : codes) code = ranks[code + 1];
  return Column::of_codes(std::move(codes), Dictionary{std::move(levels)});
}

}  // namespace

Column categorize(const Column& column) {
  switch (column.type()) {
    case ColumnType::number:
      return by_value(column, column.numbers(), [](double cell) { return std::isnan(cell); });
    case ColumnType::integer:
    case ColumnType::timestamp:
      return by_value(column, column.integers(), [](std::int64_t cell) { return cell == missing_integer; });
    default:
      return with_sorted_levels(column);
  }
}

Column recode(const Column& column, const Dictionary& known) {
  Column source = column.type() == ColumnType::category ? column : categorize(column);
  if (source.levels().starts_with(known)) return source;

  std::vector<Code> new_codes;
  std::vector<std::string> new_levels;
  for (const std::string& level : source.levels().levels()) {
    const Code code = known.find(level);
    new_codes.push_back(code != missing_code ? code : static_cast<Code>(known.size() + new_levels.size()));
    if (code == missing_code) new_levels.push_back(level);
  }
  if (new_levels.empty()) return translated(source, std::move(new_codes), known);
  new_levels.insert(new_levels.begin(), known.levels().begin(), known.levels().end());
  return translated(source, std::move(new_codes), Dictionary{std::move(new_levels)});
}

std::vector<double> level_totals(const Column& column, std::span<const double> weights) {
  const Array<Code>& codes = column.codes();
  std::vector<double> totals(column.levels().size() + 1);
  for (std::size_t row = 0; row < codes.size(); ++row)
    totals[codes[row] + 1] += weights.empty() ? 1 : weights[row];
  totals.erase(totals.begin());
  return totals;
}

}  // namespace cauce
