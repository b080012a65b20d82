// Encodings, gzip, JSON Lines, Parquet, the Arrow interface, and reading in chunks.
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>
#include <cauce/io.hpp>

#include <cmath>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;
using namespace std::string_literals;

namespace {

constexpr std::int64_t day = 86'400'000'000;

const Table people{
    {"name", Column::of_texts({"Muñoz", "Li, Wei", std::nullopt})},
    {"id", Column::of_integers({9007199254740993, missing_integer, 9007199254740992})},
    {"height", Column::of_numbers({1.62, missing_number, -0.5})},
    {"seen", Column::of_timestamps(std::vector{20151 * day, 20160 * day + day / 2, missing_integer})}};

Table in_chunks(const std::filesystem::path& path, const ReadOptions& options, std::size_t chunk_bytes) {
  const TableChunks::Reader next = TableChunks{path, options, chunk_bytes}.open();
  Table table = next().value();
  while (const std::optional<Table> chunk = next()) table = concat(table, *chunk);
  return table;
}

Table random_table(Seed seed) {
  Random random{seed};
  const auto or_missing = [&]<class Cell>(const Cell& cell, const std::type_identity_t<Cell>& missing) {
    return random.below(5) == 0 ? missing : cell;
  };
  std::vector<double> numbers{0.5};
  std::vector<std::int64_t> integers{7};
  std::vector<std::int64_t> moments{0};
  std::vector<std::optional<std::string>> texts{"first"};
  for (std::size_t row = random.below(200); row > 0; --row) {
    numbers.push_back(or_missing(random.normal(), missing_number));
    integers.push_back(
        or_missing(static_cast<std::int64_t>(random.bits()) >> random.below(64), missing_integer));
    moments.push_back(or_missing(static_cast<std::int64_t>(random.below(30'000 * day)), missing_integer));
    texts.push_back(or_missing(std::optional{"é\r\n\"" + std::to_string(random.below(30))}, std::nullopt));
  }
  return {{"number", Column::of_numbers(numbers)},
          {"text", Column::of_texts(texts)},
          {"integer", Column::of_integers(integers)},
          {"moment", Column::of_timestamps(moments)}};
}

std::shared_ptr<arrow::Array> array_of(const std::shared_ptr<arrow::DataType>& type,
                                       const std::string& json) {
  return *arrow::json::ArrayFromJSONString(type, json);
}

/// Has Arrow write a Parquet file, with two rows in each group.
void write_with_arrow(const std::filesystem::path& path, const Names& names,
                      const arrow::ChunkedArrayVector& columns) {
  arrow::FieldVector fields;
  for (const auto& column : columns) fields.push_back(arrow::field(names[fields.size()], column->type()));
  REQUIRE(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), columns),
                                     arrow::default_memory_pool(), *arrow::io::FileOutputStream::Open(path),
                                     2, parquet::default_writer_properties(),
                                     parquet::ArrowWriterProperties::Builder{}.store_schema()->build())
              .ok());
}

std::shared_ptr<arrow::ChunkedArray> chunked(const std::shared_ptr<arrow::DataType>& type,
                                             const std::string& json) {
  return std::make_shared<arrow::ChunkedArray>(array_of(type, json));
}

}  // namespace

TEST_CASE_FIXTURE(ScratchFolder, "text is UTF-8, unless a byte-order mark or the option says otherwise") {
  const Table expected{{"a", Column::of_texts({"ñ€"})}};
  CHECK(read_csv(write("t", "a\n\xf1\x80\n"), {.encoding = "windows-1252"}) == expected);
  CHECK(read_csv(write("t", "\xff\xfe\x61\0\n\0\xf1\0\xac\x20"s)) == expected);
  CHECK(read_csv(write("t", "\xfe\xff\0\x61\0\n\0\xf1\x20\xac"s), {.encoding = "latin1"}) == expected);
  CHECK(read_csv(write("t", "a\n\x93\x8c\n"), {.encoding = "Shift_JIS"})[0].text(0) == "東");
  CHECK_FAILS(DataError, "line 3: the bytes are not UTF-8 text; set the option 'encoding'",
              read_csv(write("t", "a\r\nb\r\n\xf1\r\n")));
  CHECK_FAILS(DataError, "line 3: the bytes are not Shift_JIS",
              read_csv(write("t", "a\nb\n\x93"), {.encoding = "Shift_JIS"}));
  CHECK_FAILS(DataError, "line 1: found a NUL byte", read_csv(write("t", "a\0\n\0b\0"s)));
  CHECK_FAILS(OptionError, "'encoding' is 'klingon'", read_csv(write("t", "a\n"), {.encoding = "klingon"}));

  std::string many = "a\n";
  for (int row = 0; row < 100'000; ++row) many += "\x93\x8c\x8b\x9e\n";
  CHECK(read_csv(write("t", many), {.encoding = "Shift_JIS"})[0] == Column::of_names(Names(100'000, "東京")));
  CHECK_FAILS(DataError, "line 100002", read_csv(write("t", many + "\x93\n"), {.encoding = "Shift_JIS"}));
}

TEST_CASE_FIXTURE(ScratchFolder, "random tables come back from each format, whole or in chunks") {
  for (Seed seed = 0; seed < 30; ++seed) {
    const Table table = random_table(seed);
    for (const std::string name : {"t.csv", "t.csv.gz", "t.parquet"}) {
      INFO(name, ", seed ", seed);
      TableWriter writer{path() / name};
      writer.write(table.slice(0, table.rows() / 2));
      writer.write(table.slice(table.rows() / 2, table.rows() - table.rows() / 2));
      writer.commit();
      CHECK(read_table(path() / name) == table);
      CHECK(in_chunks(path() / name, {}, 1 + 37 * seed) == table);
    }
  }
  for (const std::string name : {"t.csv", "t.parquet"}) {
    write_table(people.slice(0, 0), path() / name);
    CHECK(in_chunks(path() / name, {.schema = Schema::of(people)}, 10) == people.slice(0, 0));
  }
}

TEST_CASE_FIXTURE(ScratchFolder,
                  "a file that is cut short is refused, and one not committed is not written") {
  for (const std::string name : {"t.csv.gz", "t.parquet"}) {
    write_table(people, path() / name);
    const std::string whole = read_text(path() / name);
    CHECK_FAILS(FileError, "cut", read_table(write("cut", whole.substr(0, whole.size() - 9))));
    TableWriter{path() / name}.write(random_table(0));
    CHECK(read_text(path() / name) == whole);
  }
  CHECK_FAILS(OptionError, "expected .csv, .csv.gz or .parquet", write_table(people, path() / "t.xlsx"));
  TableWriter writer{path() / "t.parquet"};
  writer.write(people);
  CHECK_FAILS(DataError, "expected 'name', 'id'", writer.write(people.drop({"id"})));
  CHECK_FAILS(DataError, "column 'id' has the type double",
              writer.write(people.with("id", people["height"])));
}

TEST_CASE_FIXTURE(ScratchFolder, "JSON Lines read as the same cells in CSV do") {
  const auto file =
      write("t", R"({"name": "Mu\u00f1oz", "id": 9007199254740993, "height": 1.62, "seen": "2025-03-04"}

{"seen": "13 March 2025 12:00", "name": "Li, Wei", "height": NaN}
{"id": 9007199254740992, "height": -5e-1, "name": null})");
  CHECK(read_table(file) == people);
  CHECK(in_chunks(file, {}, 1) == people);

  WarningLog log;
  const ObserverScope scope{log};
  CHECK(read_table(
            write("t", "{\"a\": null, \"tags\": [1]}\r\n{\"a\": {\"b\": true}, \"late\": \"01\"}\r\n")) ==
        Table{{"a.b", Column::of_texts({std::nullopt, "true"})},
              {"late", Column::of_texts({std::nullopt, "01"})}});
  CHECK(log.warnings().at(0).find("'tags'") != std::string::npos);
  CHECK_FAILS(DataError, "line 3: JSON parse error", read_table(write("t", "{\"a\": 1}\n\n{\"a\": }\n")));
  CHECK_FAILS(DataError, "line 2: column 'a' has 'x'; expected a number",
              read_table(write("t", "{\"a\": \"1\"}\n{\"a\": \"x\"}\n"), {.types = {{"a"}}}));
  CHECK_FAILS(DataError, "an object on each line", read_table(write("t", "[\n {\"a\": 1}]")));
}

TEST_CASE_FIXTURE(ScratchFolder, "each Parquet row group has its own dictionary") {
  const auto type = arrow::dictionary(arrow::int32(), arrow::utf8());
  const arrow::ArrayVector groups{*arrow::json::DictArrayFromJSONString(type, "[0, 1]", R"(["x", "y"])"),
                                  *arrow::json::DictArrayFromJSONString(type, "[0, 1]", R"(["y", "z"])")};
  write_with_arrow(path() / "t", {"a"}, {std::make_shared<arrow::ChunkedArray>(groups)});
  const Table expected{{"a", Column::of_texts({"x", "y", "y", "z"})}};
  CHECK(read_table(path() / "t") == expected);
  CHECK(in_chunks(path() / "t", {}, 16) == expected);
}

TEST_CASE_FIXTURE(ScratchFolder, "Parquet's types become a table's, and a schema and markers apply") {
  write_with_arrow(
      path() / "t",
      {"Small", "huge", "flag", "price", "on", "at", "wait", "note", "tags", "box", "__index_level_0__"},
      {chunked(arrow::int8(), "[-9, null, 3]"), chunked(arrow::uint64(), "[1, null, 18446744073709551615]"),
       chunked(arrow::boolean(), "[true, null, false]"),
       chunked(arrow::decimal128(9, 2), R"(["0.10", null, "-12.30"])"),
       chunked(arrow::date32(), "[20151, null, -1]"),
       chunked(arrow::timestamp(arrow::TimeUnit::NANO), "[2500, null, -1]"),
       chunked(arrow::duration(arrow::TimeUnit::MILLI), "[1500, null, 0]"),
       chunked(arrow::large_utf8(), R"(["1.5", "", "2"])"),
       chunked(arrow::list(arrow::int8()), "[[], [1], null]"),
       chunked(arrow::struct_({arrow::field("w", arrow::float32())}), "[[0.25], null, [2]]"),
       chunked(arrow::int64(), "[4, 8, 9]")});
  CHECK(read_table(path() / "t") ==
        Table{{"Small", Column::of_integers({-9, missing_integer, 3})},
              {"huge", Column::of_texts({"1", {}, "18446744073709551615"})},
              {"flag", Column::of_texts({"true", {}, "false"})},
              {"price", Column::of_numbers({0.1, missing_number, -12.3})},
              {"on", Column::of_timestamps(std::vector{20151 * day, missing_integer, -day})},
              {"at", Column::of_timestamps(std::vector<std::int64_t>{2, missing_integer, -1})},
              {"wait", Column::of_numbers({1.5, missing_number, 0})},
              {"note", Column::of_texts({"1.5", {}, "2"})},
              {"box.w", Column::of_numbers({0.25, missing_number, 2})}});
  const Table typed = read_table(
      path() / "t", {.missing = {"-9"}, .schema = Schema{{{"small", ColumnType::category}, {"note"}}}});
  CHECK(typed["small"] == Column::of_texts({{}, {}, "3"}));
  CHECK(typed["note"] == Column::of_numbers({1.5, missing_number, 2}));
  CHECK_FAILS(DataError, "row index 0: column 'on' has the type timestamp",
              read_table(path() / "t", {.types = {{"on"}}}));
}

TEST_CASE("the Arrow interface shares cells in both directions") {
  ArrowArray array;
  ArrowSchema schema;
  export_arrow(people, &array, &schema);
  const auto batch = *arrow::ImportRecordBatch(&array, &schema);
  CHECK(batch->ValidateFull().ok());
  CHECK(batch->column(2)->Equals(array_of(arrow::float64(), "[1.62, null, -0.5]")));
  CHECK(batch->column_data(2)->GetValues<double>(1) == people["height"].numbers().data());
  CHECK(batch->column_data(0)->GetValues<Code>(1) == people["name"].codes().data());

  REQUIRE(arrow::ExportRecordBatch(*batch->Slice(2), &array, &schema).ok());
  const Table last = import_arrow(&array, &schema);
  CHECK(last == people.slice(2, 1));
  CHECK(last["id"].integers().data() == people["id"].integers().data() + 2);

  ArrowArrayStream stream;
  REQUIRE(arrow::ExportRecordBatchReader(*arrow::RecordBatchReader::Make({batch, batch}), &stream).ok());
  CHECK(import_arrow(&stream) == concat(people, people));
}

TEST_CASE_FIXTURE(ScratchFolder, "the usual spelling settles only what a file leaves in doubt") {
  const Conventions german{',', DateOrder::day_first, {"k.A."}, {{"x", "€"}}};
  const auto read = [&](const std::string& text) { return read_table(write("t", text), {.usual = german}); };
  CHECK(read("x,y\n1.234,03/04/2025\nk.A.,\n") == read("x,y\n1234,2025-04-03\nNA,\n"));
  CHECK(read("x,y\n1.234,03/04/2025\n0.5,03/14/2025\n") == read("x;y\n1,234;2025-03-04\n0,5;2025-03-14\n"));
  CHECK_FAILS(DataError, "column 'x' is in '$'; expected '€'", read("x\n$3\n"));
  CHECK_FAILS(DataError, "option 'decimal'", read_table(write("t", "x;y\n1.234;a\n")));
  CHECK(read_task(write("t", "x;y\n2,5 €;13.01.2025\nk.A.;\n"), {}, {}, {.missing = {"k.A."}})
            .declarations()
            .conventions() == german);
}

TEST_CASE_FIXTURE(ScratchFolder, "a role or an option finds its column in any letter case") {
  const auto file = write("t", "SIZE,NOTE,ZIP,KIND\n1,x,10,a\n2,y,20,b\n");
  const Task task = read_task(file, {.target = "kind"}, {}, {.text = {"zip"}, .drop = {"Note"}});
  CHECK(task.table().names() == Names{"SIZE", "ZIP", "kind"});
  CHECK(task.features()["ZIP"] == Column::of_texts({"10", "20"}));
}

TEST_CASE_FIXTURE(ScratchFolder, "a chunk is read by what later rows prove, as the whole file is") {
  const ReadOptions options{.usual = {'.', DateOrder::day_first}};
  const auto file =
      write("t", "x;on;who\n1,250;03/04/2025;a\n2,000;05/06/2025;b\n0,5;03/14/2025;c\n3,75;;Total\n;;\n;;\n");
  for (const std::size_t chunk_bytes : {1, 20, 50, 1000}) {
    const Table table = in_chunks(file, options, chunk_bytes);
    CHECK(table["x"] == Column::of_numbers({1.25, 2, 0.5}));
    CHECK(table["on"].text(0) == "2025-03-04");
  }
  CHECK_FAILS(DataError, "line 4: column 'x' has 'tall'; expected a number",
              in_chunks(write("t", "x\n1\n2\ntall\n"), {}, 1));
  std::string points = "x|y\n";
  for (int row = 0; row < 1000; ++row) points += "1.234|a\n";
  CHECK_FAILS(DataError, "line 1002: column 'x' has '2,5', but other numbers have the decimal mark '.'",
              in_chunks(write("t", points + "2,5|b\n"), {}, 1));
}

TEST_CASE_FIXTURE(ScratchFolder, "reading by a schema lists every fault") {
  const auto file = write("t", "height,seen,extra\ntall,soon,1\n");
  const std::string name = file.string();
  CHECK_THROWS_WITH(read_table(file, {.schema = Schema::of(people)}),
                    fmt::format("'{0}' lacks the columns 'name', 'id'; it has 'height', 'seen', 'extra'\n"
                                "'{0}', line 2: column 'height' has 'tall'; expected a number\n"
                                "'{0}', line 2: column 'seen' has 'soon'; expected a date",
                                name)
                        .c_str());
}

TEST_CASE_FIXTURE(ScratchFolder, "a damaged file of any format gives a table or an Error") {
  write_table(people, path() / "t.parquet");
  write_table(people, path() / "t.gz");
  int refused = 0;
  for (const std::string& whole :
       {read_text(path() / "t.parquet"), read_text(path() / "t.gz"), to_csv(people),
        "x;y\n(1.234,5 €);4-Mar-25 10:30 pm +01:00\n"s,
        "{\"a\": 1.5, \"b\": {\"c\": \"x\\\"\"}, \"d\": [true]}\n{\"a\": null, \"b\": {}}\n"s}) {
    for (Seed seed = 0; seed < 600; ++seed) {
      Random random{seed};
      std::string text = whole;
      do {
        text[random.below(text.size())] =
            random.below(2) == 0 ? text[random.below(text.size())] : static_cast<char>(random.bits());
      } while (random.below(2) == 0);
      try {
        to_csv(seed % 2 == 0 ? read_table(write("damaged", text))
                             : in_chunks(write("damaged", text), {}, 40));
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 1000);
}
