#include <arrow/array/builder_binary.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/util/bit_util.h>
#include <cauce/core/dense.hpp>
#include <cauce/io/arrow.hpp>

#include <cmath>
#include <numeric>

#include "arrow_columns.hpp"
#include "arrow_status.hpp"

namespace cauce {
namespace {

/// Keeps a column's cells alive for as long as Arrow holds them.
class SharedBuffer : public arrow::Buffer {
 public:
  template <class T>
  explicit SharedBuffer(const Array<T>& cells)
      : arrow::Buffer{reinterpret_cast<const std::uint8_t*>(cells.data()),
                      static_cast<std::int64_t>(cells.size() * sizeof(T))},
        owner_{cells.owner()} {}

 private:
  std::shared_ptr<const void> owner_;
};

template <class T>
std::shared_ptr<arrow::ArrayData> shared(const Column& column, const Array<T>& cells,
                                         std::shared_ptr<arrow::DataType> type) {
  std::shared_ptr<arrow::Buffer> validity;
  if (column.missing_count() > 0) {
    validity = checked(arrow::AllocateEmptyBitmap(cells.size()));
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const bool is_missing =
          std::is_floating_point_v<T>
              ? std::isnan(cells[row])
              : cells[row] == (sizeof(T) == sizeof(Code) ? missing_code : missing_integer);
      arrow::bit_util::SetBitTo(validity->mutable_data(), row, !is_missing);
    }
  }
  return arrow::ArrayData::Make(std::move(type), cells.size(),
                                {validity, std::make_shared<SharedBuffer>(cells)}, column.missing_count());
}

std::shared_ptr<arrow::ArrayData> strings_of(const Dictionary& levels, std::span<const Code> codes) {
  arrow::StringBuilder builder;
  for (const Code code : codes)
    check(code == missing_code ? builder.AppendNull() : builder.Append(levels[code]));
  return checked(builder.Finish())->data();
}

std::shared_ptr<arrow::ArrayData> array_of(const Column& column, Categories categories) {
  if (const Array<float>* floats = column.floats()) return shared(column, *floats, arrow::float32());
  if (column.type() == ColumnType::number) return shared(column, column.numbers(), arrow::float64());
  if (column.type() == ColumnType::integer) return shared(column, column.integers(), arrow::int64());
  if (column.type() == ColumnType::timestamp)
    return shared(column, column.integers(), arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"));
  if (categories == Categories::as_strings) return strings_of(column.levels(), column.codes());

  std::vector<Code> each_level(column.levels().size());
  std::iota(each_level.begin(), each_level.end(), 0);
  auto array = shared(column, column.codes(), arrow::dictionary(arrow::int32(), arrow::utf8()));
  array->dictionary = strings_of(column.levels(), each_level);
  return array;
}

}  // namespace

std::shared_ptr<arrow::RecordBatch> batch_of(const Table& table, Categories categories) {
  const Table flat = expand_one_hot(table);
  arrow::FieldVector fields;
  arrow::ArrayDataVector arrays;
  for (const auto& [name, column] : flat.columns())
    fields.push_back(arrow::field(name, arrays.emplace_back(array_of(column, categories))->type));
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), flat.rows(), std::move(arrays));
}

void export_arrow(const Table& table, ArrowArray* array, ArrowSchema* schema) {
  check(arrow::ExportRecordBatch(*batch_of(table, Categories::as_dictionary), array, schema));
}

}  // namespace cauce
