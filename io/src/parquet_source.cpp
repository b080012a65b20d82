#include <arrow/chunked_array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <cauce/core/categories.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "arrow_columns.hpp"
#include "arrow_status.hpp"
#include "number_spelling.hpp"
#include "read_limits.hpp"
#include "table_source.hpp"

namespace cauce {
namespace {

using parquet::arrow::FileReader;

template <class T>
Array<T> blanked(const Array<T>& cells, const std::vector<T>& markers, T missing) {
  if (markers.empty()) return cells;
  Buffer<T> kept{cells.size()};
  std::ranges::replace_copy_if(
      cells, kept.begin(), [&](T cell) { return std::ranges::binary_search(markers, cell); }, missing);
  return kept;
}

template <class T>
std::vector<T> numbers_among(std::span<const std::string> texts) {
  std::vector<T> numbers;
  for (const std::string& text : texts) {
    if (const auto number = parse_number<T>(text); number && !is_missing_marker(text))
      numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

/// The column with its empty texts and its listed values missing, as they would be in a CSV file.
Column without_markers(const Column& column, std::span<const std::string> markers) {
  if (column.type() == ColumnType::integer)
    return Column::of_integers(
        blanked(column.integers(), numbers_among<std::int64_t>(markers), missing_integer));
  if (const Array<float>* floats = column.floats())
    return Column::of_floats(blanked<float>(*floats, numbers_among<float>(markers), missing_number));
  if (column.type() == ColumnType::number)
    return Column::of_numbers(blanked(column.numbers(), numbers_among<double>(markers), missing_number));

  std::vector<Code> codes;
  for (Code code = 0; const std::string& level : column.levels().levels()) {
    if (level.empty() || std::ranges::count(markers, level) > 0) codes.push_back(code);
    ++code;
  }
  if (codes.empty()) return column;
  return categorize(Column::of_codes(blanked(column.codes(), codes, missing_code), column.levels()));
}

Column column_by(const Leaf& leaf, const CellRules& rules) {
  if (!rules.is_wanted) return Column::of_missing(ColumnType::category, leaf.cells->length());
  const Column column = without_markers(column_of(leaf), rules.missing);
  const bool must_be_text = !rules.may_be_numbers && !rules.may_be_dates;
  return must_be_text && column.type() != ColumnType::category ? categorize(column) : column;
}

/// pandas stores the unnamed labels of its rows under such a name.
bool is_row_label(const Leaf& leaf) { return leaf.name.starts_with("__index_level_"); }

bool is_read(const Leaf& leaf) { return !is_row_label(leaf) && is_convertible(*leaf.cells->type()); }

std::vector<Leaf> those_read(std::vector<Leaf> leaves) {
  std::erase_if(leaves, std::not_fn(is_read));
  return leaves;
}

class ParquetFile {
 public:
  explicit ParquetFile(const InputFile& input)
      : name_{input.name()},
        file_{checked(arrow::io::ReadableFile::Open(input.open_whole(), arrow::system_memory_pool()))} {}

  /// Runs `work`, and names this file in what Arrow throws.
  template <class Work>
  auto naming_faults(Work work) const {
    const auto damaged = [&](const std::exception& cause) {
      return FileError{"cannot read '{}' as Parquet: {}", name_, cause.what()};
    };
    try {
      return work();
    } catch (const ArrowError& error) {
      throw damaged(error);
    } catch (const parquet::ParquetException& error) {
      throw damaged(error);
    }
  }

  /// A reader that holds a page of each column at a time.
  std::shared_ptr<FileReader> open() const {
    parquet::ReaderProperties properties{arrow::system_memory_pool()};
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file_, properties));
    return checked(builder.memory_pool(arrow::system_memory_pool())->properties(arrow_properties)->Build());
  }

  /// The names of the columns that can be read. The others are added to `unread`.
  Names find_columns(Names& unread) {
    check(open()->GetSchema(&schema_));
    Names names;
    for (const auto& field : schema_->fields()) {
      const auto no_cells = std::make_shared<arrow::ChunkedArray>(arrow::ArrayVector{}, field->type());
      for (Leaf& leaf : leaves_of(field->name(), no_cells)) {
        if (!is_row_label(leaf)) (is_read(leaf) ? names : unread).push_back(std::move(leaf.name));
      }
      ends_.push_back(names.size());
    }
    return names;
  }

  /// Reads a field at a time, so that only a few are ever held twice.
  std::vector<Column> read_whole(std::span<const CellRules> rules) const {
    const std::shared_ptr<FileReader> reader = open();
    const std::size_t rows = reader->parquet_reader()->metadata()->num_rows();
    std::vector<Column> columns(rules.size());
    parallel_for(ends_.size(), ends_.size() * rows, [&](std::size_t field) {
      std::size_t position = field == 0 ? 0 : ends_[field - 1];
      if (position == ends_[field]) return;
      std::shared_ptr<arrow::ChunkedArray> cells;
      check(reader->ReadColumn(field, &cells));
      check(cells->Validate());
      if (std::cmp_not_equal(cells->length(), rows)) throw ArrowError{"its columns differ in length"};
      for (const Leaf& leaf : those_read(leaves_of(schema_->field(field)->name(), cells))) {
        columns[position] = column_by(leaf, rules[position]);
        ++position;
      }
    });
    return columns;
  }

  std::string place(std::size_t row) const { return fmt::format("'{}', row index {}", name_, row); }

 private:
  std::string name_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<arrow::Schema> schema_;
  Rows ends_;  // For each field, the position after its last column.
};

class BatchReader {
 public:
  BatchReader(std::shared_ptr<const ParquetFile> file, std::size_t rows)
      : file_{std::move(file)}, reader_{file_->open()} {
    reader_->set_batch_size(rows);
    batches_ = checked(reader_->GetRecordBatchReader());
  }

  std::optional<Portion> next() {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(batches_->Next());
    if (!batch) return std::nullopt;
    check(batch->Validate());
    const std::vector<Leaf> leaves =
        those_read(leaves_of(*checked(arrow::Table::FromRecordBatches({batch}))));
    const auto read = [leaves, rows = batch->num_rows()](std::span<const CellRules> rules) {
      std::vector<Column> columns(leaves.size());
      parallel_for(leaves.size(), leaves.size() * rows,
                   [&](std::size_t i) { columns[i] = column_by(leaves[i], rules[i]); });
      return columns;
    };
    const std::size_t first = std::exchange(rows_, rows_ + batch->num_rows());
    return Portion{read, [file = file_, first](std::size_t row) { return file->place(first + row); }};
  }

 private:
  std::shared_ptr<const ParquetFile> file_;
  std::shared_ptr<FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::size_t rows_ = 0;
};

}  // namespace

TableSource parquet_source(const InputFile& input, const ReadOptions& options) {
  const auto file = std::make_shared<ParquetFile>(input);
  Names unread;
  Names header = file->naming_faults([&] { return file->find_columns(unread); });
  warn_of_unread(input.name(), unread, options);
  if (header.empty() || header.size() > max_columns)
    throw DataError{"'{}' has {} columns; expected from 1 to {}", input.name(), header.size(), max_columns};

  const auto whole = [file](std::size_t /*block_bytes*/) -> Portion {
    return {[file](std::span<const CellRules> rules) {
              return file->naming_faults([&] { return file->read_whole(rules); });
            },
            [file](std::size_t row) { return file->place(row); }};
  };
  const auto open = [file, row_bytes = header.size() * sizeof(double)](std::size_t bytes) -> PortionReader {
    const auto batches =
        file->naming_faults([&] { return std::make_shared<BatchReader>(file, bytes / row_bytes + 1); });
    return [file, batches] { return file->naming_faults([&] { return batches->next(); }); };
  };
  return {input.name(), std::move(header), Notation::binary, whole, open};
}

}  // namespace cauce
