#include <arrow/array.h>
#include <arrow/csv/reader.h>
#include <arrow/io/file.h>
#include <arrow/table.h>
#include <arrow/util/thread_pool.h>
#include <cauce/io/csv.hpp>

#include <cmath>

#include "support/harness.hpp"

namespace cauce::bench {
namespace {

template <class Cells>
double mean_size(const Cells& cells) {
  double sum = 0;
  for (const double cell : cells) sum += std::isnan(cell) ? 0 : std::abs(cell);
  return sum / cells.size();
}

Work with_cauce(const Input& input) {
  const auto table = std::make_shared<Table>();
  return {[=, path = input.folder / "table.csv"] {
            *table = {};
            *table = read_csv(path);
          },
          [=] {
            double megabytes = 0;
            for (const auto& [name, column] : table->columns())
              megabytes += column.size() * (column.type() == ColumnType::category ? 4e-6 : 8e-6);
            return Quality{{"rows", table->rows()},
                           {"mean_size", mean_size((*table)[0].numbers())},
                           {"table_mb", megabytes}};
          }};
}

/// Arrow's own reader, with its default options.
Work with_arrow(const Input& input) {
  if (!arrow::SetCpuThreadPoolCapacity(input.threads).ok())
    throw std::runtime_error{"cannot set Arrow's threads"};
  const auto table = std::make_shared<std::shared_ptr<arrow::Table>>();
  return {[=, path = input.folder / "table.csv"] {
            using namespace arrow::csv;
            table->reset();
            *table = TableReader::Make(arrow::io::default_io_context(), *arrow::io::ReadableFile::Open(path),
                                       arrow::csv::ReadOptions::Defaults(), ParseOptions::Defaults(),
                                       ConvertOptions::Defaults())
                         .ValueOrDie()
                         ->Read()
                         .ValueOrDie();
          },
          [=] {
            std::vector<double> cells;
            for (const auto& chunk : (*table)->column(0)->chunks()) {
              for (const std::optional<double> cell : dynamic_cast<const arrow::DoubleArray&>(*chunk))
                cells.push_back(cell.value_or(0));
            }
            return Quality{{"rows", cells.size()}, {"mean_size", mean_size(cells)}};
          }};
}

const Case cauce_case{"read-csv", with_cauce};
const Case arrow_case{"read-csv-arrow", with_arrow};

}  // namespace
}  // namespace cauce::bench
