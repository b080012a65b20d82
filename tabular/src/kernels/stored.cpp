#include "kernels/stored.hpp"

#include <set>

namespace cauce {

void put_table(ArchiveWriter node, const Table& table) {
  node.put("names", table.names());
  for (std::size_t i = 0; i < table.columns().size(); ++i) node.put_column(std::to_string(i), table[i]);
}

Table get_table(const ArchiveReader& node, std::size_t rows) {
  const auto names = node.get<Names>("names");
  node.require(std::set(names.begin(), names.end()).size() == names.size(), "no column's name repeats");
  std::vector<NamedColumn> columns;
  for (const std::string& name : names) {
    columns.push_back({name, node.column(std::to_string(columns.size()))});
    node.require(columns.back().column.size() == rows, "each column has a cell for each row");
  }
  return {std::move(columns), rows};
}

}  // namespace cauce
