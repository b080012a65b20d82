#include <cauce/core/random.hpp>
#include <cauce/core/task.hpp>
#include <cauce/io/csv.hpp>

#include <bit>
#include <cmath>

#include "number_spelling.hpp"
#include "support/helpers.hpp"
#include "table_reader.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Table read(const std::string& text, const ReadOptions& options = {}, std::size_t block_bytes = 1 << 20) {
  static const ScratchFolder folder;
  const TextFile file{std::make_shared<InputFile>(folder.write("test.csv", text)), options.encoding};
  return TableReader{csv_source(file, options), options}.read_whole(block_bytes);
}

/// Reads a column whose cells are given with bars between them.
Column column_of(const std::string& cells, const ReadOptions& options = {}) {
  std::string text = "row;x\n1;";
  for (const char byte : cells) text += byte == '|' ? "\n1;" : std::string{byte};
  return read(text, options)["x"];
}

const Table people{{"name", Column::of_texts({"Ana", "Li, Wei", std::nullopt})},
                   {"age", Column::of_integers({31, missing_integer, 1200})},
                   {"height", Column::of_numbers({1.62, 1.8, -0.5})}};

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {
           "name,age,height\nAna,31,1.62\n\"Li, Wei\",,1.8\n,1200,-0.5\n",
           "name,age,height\r\nAna,31,1.62\r\n\"Li, Wei\",NA,1.8\r\n,1200,-0.5",
           "name\tage\theight\rAna\t31\t1.62\rLi, Wei\tnull\t1.8\r\t1200\t-5e-1\r",
           "name|age|height\nAna|31|1.62\nLi, Wei|#N/A|1.8\n|1,200|−0.5\n",
           "name;age;height\nAna;31;1,62\nLi, Wei;;1,8\n;1.200;-0,5\n",
           "sep=;\nname;age;height\nAna;31;1,62\nLi, Wei;-;1,8\n;1 200;-0,5\n",
           "Staff, 2026\n\nname,age,height\nAna,31,1.62\n\"Li, Wei\",,1.8\n,1200,-0.5\n",
           "Pay;;;\nOn:;now;;\n;;;\nname;age;height;\nAna;31;1.62;\n;;;\nLi, Wei;;1.8;\n;1200;-0.5;\n \n",
           " name , \"age\",height\n Ana ,+31, 1.62\n\"Li, Wei\",  ,1.8\n ,1200,-0.5\n",
           "name,age,height\nAna,31,1.62,\n\"Li, Wei\",,1.8,\n,1200,-0.5,\n",
           "name,age,height\nAna,31,1.62\n\"Li, Wei\",,1.8\n,1200,-0.5\nTotal,1231,\n",
           ",name,age,height\n0,Ana,31,1.62\n1,\"Li, Wei\",,1.8\n2,,1200,-0.5\n",
       }) {
    CAPTURE(text);
    CHECK(read(text) == people);
    CHECK(read(text, {}, 7) == people);
  }
}

TEST_CASE("NA is a category among texts and a missing cell among numbers") {
  CHECK(column_of("NA|ZA|") == Column::of_texts({"NA", "ZA", std::nullopt}));
  CHECK(column_of("1.5|NA") == Column::of_numbers({1.5, missing_number}));
  CHECK(column_of("NA|ZA", {.missing = {"NA"}}) == Column::of_texts({std::nullopt, "ZA"}));
  CHECK(column_of("3|-999", {.missing = {"-999"}}) == Column::of_integers({3, missing_integer}));
}

TEST_CASE("NA as a label must be settled") {
  const std::string text = "x,y\n1,yes\n2,no\n3,NA\n";
  CHECK_FAILS(DataError, "na_is_class", Task{read(text), {.target = "y"}});
  CHECK(Task{read(text), {.target = "y", .na_is_class = true}}.labels().classes.size() == 3);
  CHECK_FAILS(DataError, "missing label", Task{read(text, {.missing = {"NA"}}), {.target = "y"}});
}

TEST_CASE("codes and long ids keep every digit") {
  const Column zips = column_of("01234|1234|90210");
  CHECK(zips == Column::of_texts({"01234", "1234", "90210"}));
  CHECK(column_of("90210", {.schema = Schema::of({{"x", zips}})}) == Column::of_texts({"90210"}));
  CHECK(column_of("9007199254740993||9007199254740992") ==
        Column::of_integers({9007199254740993, missing_integer, 9007199254740992}));
  CHECK(column_of("1|98765432109876543210") == Column::of_texts({"1", "98765432109876543210"}));
}

TEST_CASE("units, and numbers past the range of a double") {
  CHECK(column_of("12.3%|5%") == Column::of_numbers({0.123, 0.05}));
  CHECK(column_of("$1,200.50|-$3|($4)") == Column::of_numbers({1200.5, -3, -4}));
  CHECK(column_of("1e999|1e-999").has_infinity());
  CHECK_FAILS(DataError, "line 3: column 'x' has '€4', in another unit", column_of("$3|€4"));
}

TEST_CASE("short numbers have the bits that the standard library gives them") {
  int read_quickly = 0;
  for (Seed seed = 0; seed < 50'000; ++seed) {
    Random random{seed};
    std::string cell = random.below(2) == 0 ? "-" : "";
    for (std::size_t left = random.below(18); left > 0; --left)
      cell += "0123456789012345678900..e-"[random.below(26)];
    const double value = short_number(cell, '.');
    if (std::isnan(value)) continue;
    ++read_quickly;
    REQUIRE(std::bit_cast<std::uint64_t>(value) ==
            std::bit_cast<std::uint64_t>(parse_number<double>(cell).value()));
  }
  CHECK(read_quickly > 10'000);
}

TEST_CASE("dates read the same in any common spelling") {
  constexpr std::int64_t day = 86'400'000'000;
  const Column expected = Column::of_timestamps(std::vector{20151 * day, 20160 * day + day * 15 / 16});
  for (const std::string cells : {"2025-03-04|2025-03-13T22:30:00Z", "04/03/2025|13/03/2025 22:30",
                                  "3/4/25|3/13/25 10:30 PM", "4.3.2025|13.3.2025 22:30:00.000",
                                  "4-Mar-25|March 13, 2025 22:30", "2025/03/04|2025-03-14 00:00+01:30"}) {
    CAPTURE(cells);
    CHECK(column_of(cells) == expected);
  }
  CHECK(column_of("1.2.10|1.3.11").type() == ColumnType::category);
}

TEST_CASE("what is in doubt is refused, with the line and the option that settles it") {
  CHECK_FAILS(DataError, "option 'dates'", column_of("03/04/2025|05/06/2025"));
  CHECK(column_of("03/04/2025|", {.dates = DateOrder::month_first}).text(0) == "2025-03-04");
  CHECK_FAILS(DataError, "line 2: column 'x' has '1,234', which is 1234 or 1.234", column_of("1,234|5,678"));
  CHECK(column_of("1,234|5,678", {.decimal = ','}) == Column::of_numbers({1.234, 5.678}));
  CHECK_FAILS(DataError, "line 6: column 'x' has 'tall' among 3 numbers",
              read("x,y\n1.5,a\n\n,\n2.5,b\ntall,c\n3.5,d"));
  CHECK(column_of("1|2|3+", {.text = {"x"}}).levels().size() == 3);
  CHECK_FAILS(DataError, "option 'header'", read("5.1,3.5,setosa\n4.9,3.0,setosa\n"));
  CHECK(read("5.1,setosa\n4.9,setosa\n", {.header = false})["column_1"] == Column::of_numbers({5.1, 4.9}));
  CHECK(read("land,2019,2020\nChad,4,7\n").names() == Names{"land", "2019", "2020"});
}

TEST_CASE("a schema decides the types and the letter case") {
  const Schema schema = Schema::of(people.select({"name", "height"}));
  const Table table = read("HEIGHT,Name,note\n2,ANA,1\n1.5,Bo,2\n1,ana,three\n", {.schema = schema});
  CHECK(table["name"] == Column::of_texts({"Ana", "Bo", "Ana"}));
  CHECK(table["height"] == Column::of_numbers({2, 1.5, 1}));
  CHECK_FAILS(DataError, "line 2: column 'height' has 'tall'; expected a number",
              read("height,name\ntall,Ana\n", {.schema = schema}));
  CHECK(column_of("Yes|no|YES|No") == Column::of_texts({"Yes", "no", "Yes", "no"}));
}

TEST_CASE("a malformed file is refused with its line") {
  CHECK_FAILS(DataError, "line 3: found 1 cell, but the table has 2 columns",
              read("a,b\n1,2\n3\n4,5\n6,7\n"));
  CHECK_FAILS(DataError, "line 3: a quote is never closed", read("a,b\n1,x\n2,\"y\n3,z\n"));
  CHECK_FAILS(DataError, "columns 1 and 2 are both named 'a'", read("a,a\n1,2\n"));
  CHECK_FAILS(DataError, "is empty", read("\n \n"));
  CHECK_FAILS(DataError, "did you mean 'age'", read("age\n1\n", {.text = {"agee"}}));
  CHECK(read("a,b\n").rows() == 0);

  const ScratchFolder folder;
  CHECK_FAILS(FileError, "absent.csv", read_csv(folder / "absent.csv"));
  CHECK_FAILS(DataError, "line 2: the bytes are not UTF-8",
              read_csv(folder.write("latin.csv", "a\nMu\xf1oz\n")));
  CHECK(read_csv(folder.write("marked.csv", "\ufeffa\nMuñoz\n")) ==
        Table{{"a", Column::of_texts({"Muñoz"})}});
}

TEST_CASE("a quoted line end survives a block ending after any byte") {
  const std::string text = "x,y\r\n\"a\r\nb\",1\r\n\"c\"\"\",2\r\n";
  for (std::size_t block_bytes = 1; block_bytes < text.size(); ++block_bytes) {
    CHECK(read(text, {}, block_bytes)["x"] == Column::of_texts({"a\r\nb", "c\""}));
  }
}

TEST_CASE("blocks end between rows, whatever quotes stand in them") {
  for (Seed seed = 0; seed < 200; ++seed) {
    Random random{seed};
    const std::array<std::pair<std::string, std::string>, 5> spellings{{{"5\"", "5\""},
                                                                        {"\"a\"", "a"},
                                                                        {"\"b\"\",\nc\"", "b\",\nc"},
                                                                        {"\"d,\"", "d,"},
                                                                        {"\"e\nf\"\"\"", "e\nf\""}}};
    std::string text = "x,y\n";
    Names expected;
    for (int row = 0; row < 200; ++row) {
      const auto& [written, meant] = spellings[random.below(spellings.size())];
      text += spellings[random.below(spellings.size())].first + ',' + written + '\n';
      expected.push_back(meant);
    }
    CHECK(read(text, {.separator = ','}, 50 + 3 * seed)["y"] == Column::of_names(expected));
  }
}

TEST_CASE("random tables come back from their text") {
  for (Seed seed = 0; seed < 60; ++seed) {
    Random random{seed};
    std::vector<double> numbers{0.5};
    std::vector<std::int64_t> integers{7};
    std::vector<std::optional<std::string>> texts{"first"};
    for (std::size_t row = random.below(40); row > 0; --row) {
      numbers.push_back(random.below(5) == 0 ? missing_number
                                             : std::ldexp(random.normal(), random.below(80) - 40));
      integers.push_back(static_cast<std::int64_t>(random.bits()) >> random.below(64));
      std::string text = "q";
      while (random.below(4) > 0) text += "a,;\t|\"\n\r1 "[random.below(10)];
      texts.emplace_back(text + 'z');
    }
    const Table table{{"number", Column::of_numbers(numbers)},
                      {"text", Column::of_texts(texts)},
                      {"integer", Column::of_integers(integers)}};
    CHECK(read(to_csv(table), {}, 1 + random.below(200)) == table);
  }
}

TEST_CASE("random bytes give a table or a DataError") {
  int tables = 0;
  for (Seed seed = 0; seed < 3000; ++seed) {
    Random random{seed};
    std::string text;
    while (random.below(30) > 0) text += "ab01.,,;\"\n\n\r -/%(e"[random.below(18)];
    try {
      const Table table = read(text);
      CHECK(read(text, {}, 3) == table);
      ++tables;
    } catch (const DataError&) {
      CHECK_THROWS_AS(read(text, {}, 3), DataError);
    }
  }
  CHECK(tables > 300);
}

TEST_CASE("text that a spreadsheet would run is written as text") {
  const Table table{{"=name", Column::of_texts({"=1+1", "@x", "-3", "a\"b", std::nullopt})}};
  CHECK(to_csv(table) == "'=name\n'=1+1\n'@x\n-3\n\"a\"\"b\"\n\"\"\n");
  CHECK(read(to_csv(table)).rows() == 5);
}

TEST_CASE("a row of missing cells comes back, and a one-hot column is written level by level") {
  const Table table{{"a", Column::of_integers({1, missing_integer})}, {"b", Column::of_texts({"x", {}})}};
  CHECK(read(to_csv(table)) == table);
  CHECK(read("\"a\",\"b\"\n\"\",\"\"\n\"1\",\"x\"\n") == table.slice(0, 1));
  CHECK(to_csv(table.with("b", Column::of_one_hot(std::vector{1, -1}, Dictionary{{"x", "y"}}))) ==
        "a,b_x,b_y\n1,0,1\n,0,0\n");
}
