#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/table.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace cauce {
namespace {

Table mapped(const Table& table, std::size_t new_rows, const Table::Change& change) {
  std::vector<NamedColumn> changed{table.columns().begin(), table.columns().end()};
  parallel_for(changed.size(), changed.size() * new_rows,
               [&](std::size_t position) { changed[position].column = change(table[position], position); });
  return {std::move(changed), new_rows};
}

}  // namespace

struct Table::State {
  std::vector<NamedColumn> columns;
  std::unordered_map<std::string_view, std::size_t> positions;
};

Table::Table() : Table(std::vector<NamedColumn>{}, 0) {}

Table::Table(std::vector<NamedColumn> columns) {
  const std::size_t rows = columns.empty() ? 0 : columns.front().column.size();
  *this = Table{std::move(columns), rows};
}

Table::Table(std::initializer_list<NamedColumn> columns) : Table(std::vector(columns)) {}

Table::Table(std::vector<NamedColumn> columns, std::size_t rows) : rows_{rows} {
  auto state = std::make_shared<State>();
  state->columns = std::move(columns);
  state->positions.reserve(state->columns.size());
  for (const auto& [name, column] : state->columns) {
    if (column.size() != rows)
      throw DataError{"column '{}' has {} rows; expected {}", name, column.size(), rows};
    if (!state->positions.emplace(name, state->positions.size()).second) {
      throw DataError{"two columns are named '{}'; names must be distinct", name};
    }
  }
  state_ = std::move(state);
}

std::span<const NamedColumn> Table::columns() const { return state_->columns; }

Names Table::names() const {
  Names names;
  for (const NamedColumn& named : columns()) names.push_back(named.name);
  return names;
}

std::size_t Table::feature_count() const {
  std::size_t count = 0;
  for (const NamedColumn& named : columns()) count += named.column.feature_count();
  return count;
}

Names Table::feature_names() const {
  Names names;
  for (const auto& [name, column] : columns()) {
    if (column.type() == ColumnType::one_hot) {
      for (const std::string& level : column.levels().levels()) names.emplace_back(name + '_').append(level);
    } else {
      names.push_back(name);
    }
  }
  return names;
}

const Column* Table::find(std::string_view name) const {
  const auto found = state_->positions.find(name);
  return found == state_->positions.end() ? nullptr : &state_->columns[found->second].column;
}

const Column& Table::operator[](std::string_view name) const {
  if (const Column* column = find(name)) return *column;
  throw DataError{"there is no column '{}'{}", name, suggestion(name, names())};
}

Table Table::select(const Names& names) const {
  std::vector<NamedColumn> selected;
  selected.reserve(names.size());
  for (const std::string& name : names) selected.push_back({name, (*this)[name]});
  return {std::move(selected), rows_};
}

Table Table::drop(const Names& names) const {
  std::unordered_set<const Column*> dropped;
  for (const std::string& name : names) dropped.insert(&(*this)[name]);
  std::vector<NamedColumn> kept;
  for (const NamedColumn& named : columns()) {
    if (!dropped.contains(&named.column)) kept.push_back(named);
  }
  return {std::move(kept), rows_};
}

Table Table::with(std::string name, Column column) const {
  const std::size_t rows = columns().empty() && rows_ == 0 ? column.size() : rows_;
  std::vector<NamedColumn> changed = state_->columns;
  if (const auto found = state_->positions.find(name); found != state_->positions.end()) {
    changed[found->second].column = std::move(column);
  } else {
    changed.push_back({std::move(name), std::move(column)});
  }
  return {std::move(changed), rows};
}

Table Table::map(const Change& change) const { return mapped(*this, rows_, change); }

Table Table::take(std::span<const std::size_t> rows) const {
  return mapped(*this, rows.size(), [rows](const Column& column, std::size_t) { return column.take(rows); });
}

Table Table::slice(std::size_t begin, std::size_t count) const {
  std::vector<NamedColumn> sliced;
  for (const auto& [name, column] : columns()) sliced.push_back({name, column.slice(begin, count)});
  return {std::move(sliced), count};
}

bool Table::operator==(const Table& other) const {
  return rows_ == other.rows_ && std::ranges::equal(columns(), other.columns());
}

Table concat(const Table& top, const Table& bottom) {
  if (const Names extra = bottom.drop(top.names()).names(); !extra.empty()) {
    throw DataError{"cannot join the tables: only the second has {}", quoted_list(extra)};
  }
  std::vector<NamedColumn> joined;
  for (const auto& [name, column] : top.columns()) {
    try {
      joined.push_back({name, concat(column, bottom[name])});
    } catch (const DataError& error) {
      throw DataError{"column '{}': {}", name, error.what()};
    }
  }
  return {std::move(joined), top.rows() + bottom.rows()};
}

}  // namespace cauce
