#include <cauce/tabular/derived_features.hpp>

#include "cell_maps.hpp"
#include "power_curve.hpp"

namespace cauce {
namespace {

CellMap signed_exponentials() {
  return each_cell([](double log) { return std::copysign(std::expm1(std::abs(log)), log); });
}

Table map_numbers(const Table& table, const CellMap& map) {
  return table.map([&](const Column& column, std::size_t) {
    return is_numeric(column.type()) ? mapped(column, map) : column;
  });
}

void map_numbers(RowPlan& plan, const CellMap& map) {
  for (const CellRef& cell : plan.inputs())
    plan.give(is_numeric(cell.field->type) ? mapped(plan, cell, map) : cell);
}

}  // namespace

Table signed_log(const Table& table) { return map_numbers(table, logarithms(false)); }

Table signed_exp(const Table& table) { return map_numbers(table, signed_exponentials()); }

void SignedLog::Learned::plan_row(RowPlan& plan) { map_numbers(plan, logarithms(false)); }

void SignedLog::Learned::plan_inverse(RowPlan& plan) { map_numbers(plan, signed_exponentials()); }

}  // namespace cauce
