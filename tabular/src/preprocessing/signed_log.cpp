#include <cauce/tabular/derived_features.hpp>

#include "cell_maps.hpp"
#include "power_curve.hpp"

namespace cauce {

Table signed_log(const Table& table) {
  return table.map([](const Column& column, std::size_t) {
    return is_numeric(column.type()) ? logarithms(column, false) : column;
  });
}

Table signed_exp(const Table& table) {
  return table.map([](const Column& column, std::size_t) {
    if (!is_numeric(column.type())) return column;
    return map_cells(column, [](double log) { return std::copysign(std::expm1(std::abs(log)), log); });
  });
}

}  // namespace cauce
