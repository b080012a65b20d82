/// Rows from a file that is larger than memory, as samples for a network.
///
///     const TableChunks file{"sales.csv.gz"};
///     const Task sample{*file.open()(), {.target = "churned"}};
///     DataLoader loader{TableStream{file, sample, prepare.fit(sample)}, {.batch_size = 64, .shuffle =
///     true}};
#pragma once

#include <cauce/core/model.hpp>
#include <cauce/data/table_dataset.hpp>

namespace cauce {

/// The samples that TableDataset gives, from a stream of tables such as TableChunks. It holds one table.
template <Stream Tables>
class TableStream {
 public:
  /// The tables get the roles and class codes of `sample`, and their features pass through `prepare`, a
  /// fitted transformer. Reading throws DataError for a label that the sample's task does not have.
  TableStream(Tables tables, const Task& sample, Model prepare)
      : tables_{std::move(tables)},
        roles_{sample.roles()},
        classes_{sample.source_classes()},
        prepare_{std::move(prepare)} {
    roles_.positive.clear();  // A table need not hold that class.
  }

  /// The methods of a Stream. Tables before `start` are read, but not prepared.
  auto open(std::size_t start) const {
    return [stream = *this, next = open_stream(tables_, 0), rows = std::optional<TableDataset>{},
            row = start]() mutable -> std::optional<Example<>> {
      while (!rows || row >= rows->size()) {
        if (rows) row -= rows->size();
        rows.reset();
        const std::optional<Table> table = next();
        if (!table) return std::nullopt;
        if (row < table->rows()) {
          rows.emplace(stream.prepare_.transform(Task{*table, stream.roles_}), stream.classes_);
        } else {
          row -= table->rows();
        }
      }
      return rows->get(row++);
    };
  }
  DatasetInfo info() const { return {.classes = classes_.names()}; }

 private:
  Tables tables_;
  Roles roles_;
  Classes classes_;
  Model prepare_;
};

}  // namespace cauce
