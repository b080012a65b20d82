// One row through a step that knows only tables.
#include <cauce/core/error.hpp>

#include "row_program.hpp"

namespace cauce::detail {
namespace {

Column column_of(const CellRef& cell) {
  const auto& [name, type, levels] = *cell.field;
  if (type == ColumnType::one_hot) return Column::of_one_hot(std::vector{*cell.code}, levels);
  if (cell.is_missing()) return Column::of_missing(type, 1, levels);
  if (type == ColumnType::timestamp) return Column::of_timestamps(std::vector{*cell.integer});
  if (type == ColumnType::category) {
    if (*cell.code == new_level) return Column::of_texts({std::string{*cell.text}});
    return Column::of_codes(std::vector{*cell.code}, levels);
  }
  const bool is_exact = cell.integer != nullptr && *cell.integer != missing_integer;
  return type == ColumnType::integer && is_exact ? Column::of_integers({*cell.integer})
                                                 : Column::of_numbers({*cell.number});
}

void read(const Column& column, const Field& field, CellValue& value) {
  value.set_missing();
  if (column.is_missing(0)) return;
  switch (column.type()) {
    case ColumnType::number:
      value.number = column.numbers()[0];
      break;
    case ColumnType::category:
      value.set_level(column.text(0), field.levels.find(column.text(0)));
      break;
    case ColumnType::one_hot:
      value.code = field.levels.find(column.text(0));
      break;
    default:
      value.set_integer(column.integers()[0]);
  }
}

}  // namespace

CellRef CellValue::cell(const Field& field) const {
  if (field.type == ColumnType::one_hot) return {.code = &code, .field = &field};
  if (field.type == ColumnType::category) return {.code = &code, .text = &text, .field = &field};
  return {.number = &number, .integer = &integer, .field = &field};
}

Table table_of(const CellRefs& cells) {
  std::vector<NamedColumn> columns;
  columns.reserve(cells.size());
  for (const CellRef& cell : cells) columns.push_back({cell.field->name, column_of(cell)});
  return {std::move(columns), 1};
}

void plan_through_table(RowPlan& plan, const Schema& outputs, std::function<Table(const Table&)> apply) {
  const std::span<CellValue> values = plan.room<CellValue>(outputs.size());
  plan.add([inputs = plan.inputs(), apply = std::move(apply), values, &outputs] {
    const Table result = apply(table_of(inputs));
    if (result.columns().size() != values.size())
      throw DataError{"a step gave {} columns for a row; expected {}", result.columns().size(),
                      values.size()};
    for (std::size_t i = 0; i < values.size(); ++i) read(result[i], outputs[i], values[i]);
  });
  for (std::size_t i = 0; i < values.size(); ++i) plan.give(values[i].cell(outputs[i]));
}

}  // namespace cauce::detail
