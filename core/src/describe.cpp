#include <cauce/core/categories.hpp>
#include <cauce/core/describe.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "cell_text.hpp"

namespace cauce {
namespace {

constexpr std::array figure_names{"missing_share", "mean", "min", "q25", "median", "q75", "max"};

struct Summary {
  std::array<double, figure_names.size()> figures{};
  std::optional<std::string> values;
};

template <class T>
std::vector<T> sorted_values(const Array<T>& cells, const Column& column) {
  std::vector<T> values;
  values.reserve(cells.size() - column.missing_count());
  std::ranges::copy_if(cells, std::back_inserter(values), [](T cell) {
    return std::is_integral_v<T> ? cell != static_cast<T>(missing_integer) : !std::isnan(cell);
  });
  hwy::VQSort(values.data(), values.size(), hwy::SortAscending{});
  return values;
}

double quantile(std::span<const double> sorted, double share) {
  const double position = share * (sorted.size() - 1);
  const double below = sorted[std::floor(position)];
  const double above = sorted[std::ceil(position)];
  const bool is_infinite = std::isinf(below) || std::isinf(above);
  return is_infinite ? below + above : std::lerp(below, above, position - std::floor(position));
}

std::string commonest_levels(const Column& column) {
  const Column coded = categorize(column);
  const std::vector<double> counts = level_totals(coded);
  Rows order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t level) { return counts[level]; });
  order.resize(std::min<std::size_t>(order.size(), 3));
  std::string text = fmt::format("{} level{}", counts.size(), counts.size() == 1 ? "" : "s");
  for (const std::size_t level : order) {
    text += fmt::format("{} {:.30} {:.0f}%", level == order.front() ? ":" : ",", coded.levels()[level],
                        100 * counts[level] / column.size());
  }
  return text;
}

Summary summary_of(const Column& column) {
  Summary summary;
  summary.figures.fill(missing_number);
  if (column.size() > 0) summary.figures[0] = static_cast<double>(column.missing_count()) / column.size();
  if (column.missing_count() == column.size()) return summary;

  if (is_numeric(column.type())) {
    const std::vector<double> sorted = sorted_values(column.numbers(), column);
    summary.figures[1] = std::accumulate(sorted.begin(), sorted.end(), 0.0L) / sorted.size();
    for (std::size_t quarter = 0; quarter <= 4; ++quarter)
      summary.figures[2 + quarter] = quantile(sorted, quarter / 4.0);
  } else if (column.type() == ColumnType::timestamp) {
    const std::vector<std::int64_t> sorted = sorted_values(column.integers(), column);
    summary.values = fmt::format("{} to {}, median {}", timestamp_text(sorted.front()),
                                 timestamp_text(sorted.back()), timestamp_text(sorted[sorted.size() / 2]));
  } else {
    summary.values = commonest_levels(column);
  }
  return summary;
}

}  // namespace

Table describe_parts(std::span<const NamedTable> parts) {
  Names names;
  Names part_names;
  Names types;
  std::vector<std::int64_t> rows;
  std::vector<Column> columns;
  for (const std::string& name : parts.empty() ? Names{} : parts.front().table.names()) {
    for (const auto& [part_name, table] : parts) {
      columns.push_back(table[name]);
      names.push_back(name);
      part_names.push_back(part_name);
      types.emplace_back(to_string(columns.back().type()));
      rows.push_back(table.rows());
    }
  }
  std::vector<Summary> summaries(columns.size());
  parallel_for(columns.size(), std::reduce(rows.begin(), rows.end()),
               [&](std::size_t i) { summaries[i] = summary_of(columns[i]); });

  std::vector<NamedColumn> described{{"column", Column::of_names(names)},
                                     {"part", Column::of_names(part_names)},
                                     {"type", Column::of_names(types)},
                                     {"rows", Column::of_integers(std::move(rows))}};
  for (std::size_t figure = 0; figure < figure_names.size(); ++figure) {
    std::vector<double> cells(summaries.size());
    std::ranges::transform(summaries, cells.begin(),
                           [&](const Summary& each) { return each.figures[figure]; });
    described.push_back({figure_names[figure], Column::of_numbers(std::move(cells))});
  }
  std::vector<std::optional<std::string>> values(summaries.size());
  std::ranges::transform(summaries, values.begin(), &Summary::values);
  return Table{std::move(described)}.with("values", Column::of_texts(values));
}

Table describe(const Table& table) { return describe_parts({{"", table}}).drop({"part"}); }

Table describe_by(const Table& table, const std::string& by) {
  constexpr std::size_t most_parts = 1000;
  const Column coded = categorize(table[by]);
  const Dictionary& levels = coded.levels();
  if (levels.size() > most_parts)
    throw DataError{"column '{}' has {} values; expected at most {} parts", by, levels.size(), most_parts};
  std::vector<Rows> members(levels.size() + 1);
  for (std::size_t row = 0; const Code code : coded.codes())
    members[code == missing_code ? levels.size() : code].push_back(row++);
  if (members.back().empty()) members.pop_back();

  const Table others = table.drop({by});
  std::vector<NamedTable> parts;
  parts.reserve(members.size());
  for (const Rows& rows : members)
    parts.push_back({parts.size() < levels.size() ? levels[parts.size()] : "(missing)", others.take(rows)});
  return describe_parts(parts);
}

}  // namespace cauce
