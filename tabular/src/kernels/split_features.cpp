#include "kernels/split_features.hpp"

#include <cauce/core/error.hpp>

#include <algorithm>

namespace cauce {

SplitFeatures SplitFeatures::of(const Table& table) {
  constexpr std::size_t most_levels = 1 << 24;
  Names coded;
  for (const auto& [name, column] : table.columns()) {
    if (column.feature_count() > most_levels) {
      throw DataError{"column '{}' has {} one-hot levels; the limit is {}", name, column.feature_count(),
                      most_levels};
    }
    if (column.feature_count() > most_dense_levels) coded.push_back(name);
  }
  return {coded.empty() ? table : table.drop(coded), table.select(coded)};
}

Array<Code> SplitFeatures::codes() const {
  const std::size_t width = coded.columns().size();
  Buffer<Code> cells{coded.rows() * width};
  for (std::size_t position = 0; position < width; ++position) {
    const Array<Code>& column = coded[position].codes();
    for (std::size_t row = 0; row < column.size(); ++row) cells[row * width + position] = column[row];
  }
  return cells;
}

SplitRow SplitRow::of(RowPlan& plan) {
  const auto is_coded = [](const CellRef& cell) { return cell.field->levels.size() > most_dense_levels; };
  CellRefs coded;
  CellRefs narrow;
  std::ranges::partition_copy(plan.inputs(), std::back_inserter(coded), std::back_inserter(narrow), is_coded);
  const CellRefs dense = plan.expanded(narrow);
  const SplitRow row{plan.room(dense.size()), plan.room<Code>(coded.size())};
  plan.add([=] {
    read_numbers(dense, row.numbers);
    std::ranges::transform(coded, row.codes.begin(), [](const CellRef& cell) { return *cell.code; });
  });
  return row;
}

Table columns_of(const Array<double>& cells, const Names& names, std::size_t rows) {
  std::vector<NamedColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names)
    columns.push_back({name, Column::of_numbers(cells.slice(columns.size() * rows, rows))});
  return {std::move(columns), rows};
}

std::size_t count_ones(std::span<const Code> codes) {
  return codes.size() - std::ranges::count(codes, missing_code);
}

}  // namespace cauce
