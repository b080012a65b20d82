// Learning one thing from each column, in parallel.
#pragma once

#include <cauce/core/parallel.hpp>
#include <cauce/core/table.hpp>

namespace cauce {

/// `learn(named_column)` for each column, in their order.
template <class Learn>
auto per_column(const Table& table, Learn learn) {
  const std::span<const NamedColumn> columns = table.columns();
  std::vector<decltype(learn(columns[0]))> results(columns.size());
  parallel_for(columns.size(), columns.size() * table.rows(),
               [&](std::size_t i) { results[i] = learn(columns[i]); });
  return results;
}

/// One member of each item, as an array.
template <class Item, class T>
Array<T> each(const std::vector<Item>& items, T Item::* member) {
  std::vector<T> members;
  members.reserve(items.size());
  for (const Item& item : items) members.push_back(item.*member);
  return members;
}

}  // namespace cauce
