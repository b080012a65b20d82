// Seeded tables for the tests of trees, and a plain way to follow a tree.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/tabular/tree.hpp>

#include <algorithm>
#include <cmath>

#include "support/helpers.hpp"

namespace cauce::testing {

/// A number column with `cell(row)` in each row.
inline Column numbers(std::size_t rows, const std::function<double(std::size_t)>& cell) {
  std::vector<double> cells(rows);
  for (std::size_t row = 0; row < rows; ++row) cells[row] = cell(row);
  return Column::of_numbers(std::move(cells));
}

/// A category or one-hot column whose levels sort as their codes do.
inline Column levels(std::size_t rows, std::size_t count, const std::function<Code(std::size_t)>& cell,
                     ColumnType type = ColumnType::category) {
  Names names;
  while (names.size() < count) names.push_back("v" + std::to_string(100'000 + names.size()));
  std::vector<Code> codes(rows);
  for (std::size_t row = 0; row < rows; ++row) codes[row] = cell(row);
  const auto make = type == ColumnType::category ? Column::of_codes : Column::of_one_hot;
  return make(std::move(codes), Dictionary{std::move(names)});
}

inline Task regression(const Table& features, const Column& target) {
  return {features.with("y", target), {.target = "y", .problem = Problem::regression}};
}

inline Task classification(const Table& features, const Column& target) {
  return {features.with("y", target), {.target = "y", .problem = Problem::classification}};
}

inline Task weighted(const Task& task, const Column& weights) {
  Roles roles = task.roles();
  roles.weight = "w";
  return {task.table().with("w", weights), roles};
}

/// Columns of each kind, all but the first with missing cells, and a noisy target that depends on most.
/// With no `classes` it is a regression.
inline Task mixed_task(std::size_t rows, std::size_t classes, Seed seed, std::size_t level_count = 5) {
  Random random{seed};
  const auto or_missing = [&](double cell) { return random.uniform() < 0.1 ? missing_number : cell; };
  const auto code_below = [&](std::size_t bound) { return static_cast<Code>(random.below(bound + 1)) - 1; };
  const Table table{{"smooth", numbers(rows, [&](auto) { return random.normal(); })},
                    {"holed", numbers(rows, [&](auto) { return or_missing(random.uniform(-2, 2)); })},
                    {"steps", numbers(rows, [&](auto) { return or_missing(random.below(4)); })},
                    {"kind", levels(rows, level_count, [&](auto) { return code_below(level_count); })},
                    {"slot", levels(rows, 3, [&](auto) { return code_below(3); }, ColumnType::one_hot)}};
  const Column target = numbers(rows, [&](std::size_t row) {
    const double holed = table["holed"].numbers()[row];
    const double signal = table["smooth"].numbers()[row] + (std::isnan(holed) ? 1 : std::abs(holed) - 1) +
                          table["kind"].codes()[row] % 2 + (table["slot"].codes()[row] == 1 ? 1 : 0) +
                          0.5 * random.normal();
    return classes == 0 ? signal : std::clamp<double>(std::floor(signal + classes / 2.0), 0, classes - 1);
  });
  return classes == 0 ? regression(table, target) : classification(table, target);
}

/// Whether the row of a conformed table goes left at the node, by the rules that TreeNode states.
inline bool goes_left(const Tree& tree, const TreeNode& node, const Table& table, std::size_t row) {
  const Column& column = table[node.column];
  if (node.level_set >= 0) {
    const Code code = column.codes()[row];
    return code == missing_code ? node.missing_left
                                : std::ranges::count(tree.level_sets[node.level_set], code) > 0;
  }
  double cell = 0;
  cell = column.numbers(row, {&cell, 1})[0];
  return std::isnan(cell) ? node.missing_left : cell <= node.threshold;
}

/// The node where the row ends, or is after `most_tests`.
inline std::size_t node_reached(const Tree& tree, const Table& table, std::size_t row, int most_tests = -1) {
  std::size_t at = 0;
  for (; !tree.nodes[at].is_leaf() && most_tests != 0; --most_tests) {
    at = tree.nodes[at].left + (goes_left(tree, tree.nodes[at], table, row) ? 0 : 1);
  }
  return at;
}

}  // namespace cauce::testing
