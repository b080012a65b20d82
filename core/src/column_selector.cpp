#include <cauce/core/column_selector.hpp>

namespace cauce {
namespace {

bool includes(ColumnsOfType wanted, ColumnType type) {
  return wanted == all_columns || (wanted == numeric_columns && is_numeric(type)) ||
         (wanted == category_columns && type == ColumnType::category) ||
         (wanted == timestamp_columns && type == ColumnType::timestamp);
}

}  // namespace

Names ColumnSelector::pick(const Table& table) const {
  if (const auto* listed = std::get_if<Names>(&choice_)) return table.select(*listed).names();
  Names picked;
  for (const auto& [name, column] : table.columns()) {
    if (includes(std::get<ColumnsOfType>(choice_), column.type())) picked.push_back(name);
  }
  return picked;
}

}  // namespace cauce
