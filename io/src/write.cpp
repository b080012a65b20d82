#include <arrow/array/data.h>
#include <arrow/io/compressed.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>
#include <cauce/core/ascii.hpp>
#include <cauce/core/files.hpp>
#include <cauce/io/write.hpp>

#include <algorithm>

#include "arrow_columns.hpp"
#include "arrow_status.hpp"
#include "write_csv.hpp"

namespace cauce {
namespace {

/// An AtomicFile as Arrow takes one. Arrow writes in destructors, so a failure must not be thrown through it.
class FileSink : public arrow::io::OutputStream {
 public:
  explicit FileSink(const std::filesystem::path& path) : file_{path} {}

  arrow::Status Write(const void* bytes, std::int64_t size) override {
    try {
      if (!failure_) file_.write({static_cast<const std::byte*>(bytes), static_cast<std::size_t>(size)});
    } catch (const FileError&) {
      failure_ = std::current_exception();
    }
    size_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  void commit() {
    throw_if_failed();
    file_.commit();
  }

 private:
  AtomicFile file_;
  std::int64_t size_ = 0;
  std::exception_ptr failure_;
};

std::string extension_of(const std::filesystem::path& path) { return ascii_lower(path.extension().string()); }

void require_known_format(const std::filesystem::path& path) {
  const bool is_packed = extension_of(path) == ".gz";
  const std::string extension = extension_of(is_packed ? path.stem() : path);
  const Names others{".tsv",  ".json", ".jsonl", ".ndjson",  ".xls",
                     ".xlsx", ".ods",  ".zip",   ".feather", ".arrow"};
  if (std::ranges::count(others, extension) == 0 && !(is_packed && extension == ".parquet")) return;
  throw OptionError{"cannot write '{}' in the format of its name; expected .csv, .csv.gz or .parquet",
                    path.string()};
}

/// The table with the types of the first that was written, where it has integers for numbers.
Table like(const Table& first, const Table& table) {
  return table.map([&](const Column& column, std::size_t position) {
    const Column& model = first[position];
    const bool is_float64 = model.type() == ColumnType::number && model.floats() == nullptr;
    return is_float64 && is_numeric(column.type()) ? Column::of_numbers(column.numbers()) : column;
  });
}

}  // namespace

struct TableWriter::State {
  explicit State(const std::filesystem::path& path)
      : sink{std::make_shared<FileSink>(path)}, text{sink}, is_parquet{extension_of(path) == ".parquet"} {
    if (extension_of(path) != ".gz") return;
    constexpr int usual_level = 6;
    const auto codec = checked(arrow::util::Codec::Create(arrow::Compression::GZIP, usual_level));
    text = checked(arrow::io::CompressedOutputStream::Make(codec.get(), sink));
  }

  void write_text(const Table& table) const {
    if (!first) check(text->Write(csv_header(table)));
    write_csv_rows(table, [&](std::string_view piece) { check(text->Write(piece)); });
  }

  /// A row group is held until it is full, so its size bounds the memory.
  void write_parquet(const Table& table) {
    constexpr std::size_t cells_per_group = 1 << 20;
    const std::size_t group_rows = std::max<std::size_t>(cells_per_group / (table.feature_count() + 1), 1024);
    if (!first) {
      const auto properties = parquet::WriterProperties::Builder{}
                                  .compression(arrow::Compression::SNAPPY)
                                  ->max_row_group_length(group_rows)
                                  ->build();
      parquet = checked(
          parquet::arrow::FileWriter::Open(*batch_of(table.slice(0, 0), Categories::as_strings)->schema(),
                                           arrow::system_memory_pool(), sink, properties));
    }
    for (std::size_t begin = 0; begin < table.rows(); begin += group_rows) {
      const Table rows = table.slice(begin, std::min(group_rows, table.rows() - begin));
      const auto batch = batch_of(first ? like(*first, rows) : rows, Categories::as_strings);
      for (int i = 0; i < batch->num_columns(); ++i) {
        const arrow::Field& expected = *parquet->schema()->field(i);
        if (batch->column_data(i)->type->Equals(expected.type())) continue;
        throw DataError{"column '{}' has the type {}, but Parquet needs the {} of its first rows",
                        expected.name(), batch->column_data(i)->type->name(), expected.type()->name()};
      }
      check(parquet->WriteRecordBatch(*batch));
    }
  }

  std::shared_ptr<FileSink> sink;
  std::shared_ptr<arrow::io::OutputStream> text;
  bool is_parquet;
  std::unique_ptr<parquet::arrow::FileWriter> parquet;
  std::optional<Table> first;
};

TableWriter::TableWriter(const std::filesystem::path& path) {
  require_known_format(path);
  state_ = std::make_unique<State>(path);
}

TableWriter::~TableWriter() = default;

void TableWriter::write(const Table& table) {
  std::optional<Table>& first = state_->first;
  if (first && (first->names() != table.names() || first->feature_names() != table.feature_names())) {
    throw DataError{"the rows have the columns {}; expected {}", quoted_list(table.feature_names()),
                    quoted_list(first->feature_names())};
  }
  state_->is_parquet ? state_->write_parquet(table) : state_->write_text(table);
  state_->sink->throw_if_failed();
  if (!first) first = table.take({});
}

void TableWriter::commit() {
  if (!state_->first) throw OptionError{"no table was written, so there is nothing to commit"};
  check(state_->parquet ? state_->parquet->Close() : state_->text->Close());
  state_->sink->commit();
}

void write_table(const Table& table, const std::filesystem::path& path) {
  TableWriter writer{path};
  writer.write(table);
  writer.commit();
}

}  // namespace cauce
