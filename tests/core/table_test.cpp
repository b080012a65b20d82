#include <cauce/core/categories.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/matrix.hpp>
#include <cauce/core/schema.hpp>

#include <cmath>

#include "non_finite.hpp"
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

const Table people{{"age", Column::of_integers({31, missing_integer, 58})},
                   {"height", Column::of_numbers({1.62, 1.8, missing_number})},
                   {"town", Column::of_texts({"Lugo", "Jaén", std::nullopt})}};

}  // namespace

TEST_CASE("selecting and slicing share the cells") {
  const double* heights = people["height"].numbers().data();
  CHECK(people.select({"height"})[0].numbers().data() == heights);
  CHECK(people.slice(1, 2)["height"].numbers().data() == heights + 1);
  CHECK(people.drop({"age"}).names() == Names{"height", "town"});
}

TEST_CASE("rows are taken and joined by name") {
  const Table reversed = people.take(Rows{2, 1, 0});
  CHECK(reversed["town"] == Column::of_texts({std::nullopt, "Jaén", "Lugo"}));
  CHECK(concat(people, reversed.select({"town", "height", "age"})) == people.take(Rows{0, 1, 2, 2, 1, 0}));
}

TEST_CASE("a table that cannot be is refused") {
  CHECK_FAILS(DataError, "'a'", Table{{"a", Column::of_numbers({1})}, {"a", Column::of_numbers({2})}});
  CHECK_FAILS(DataError, "'b'", Table{{"a", Column::of_numbers({1})}, {"b", Column::of_numbers({2, 3})}});
  CHECK_FAILS(DataError, "did you mean 'height'", people["heigth"]);
  CHECK_FAILS(DataError, "past the end", people.take(Rows{3}));
  CHECK_FAILS(DataError, "expected -1 to 0", Column::of_codes(std::vector{1}, Dictionary{{"only"}}));
}

TEST_CASE("a table prints aligned") {
  CHECK(to_string(people) == "age  height  town\n 31    1.62  Lugo\n        1.8  Jaén\n 58");
}

TEST_CASE("numbers become levels by value, and new levels come after known ones") {
  const Column coded = categorize(Column::of_numbers({10, 9, missing_number, 10, -0.0, 0}));
  CHECK(to_vector(coded.levels().levels()) == Names{"0", "9", "10"});
  CHECK(to_vector(coded.codes()) == std::vector{2, 1, -1, 2, 0, 0});
  CHECK(to_vector(recode(Column::of_integers({11, 9}), coded.levels()).codes()) == std::vector{3, 1});
}

TEST_CASE("a schema finds its columns by name, and lists every fault") {
  const Schema schema = Schema::of(people);
  CHECK(schema.conform(people.select({"town", "age", "height"}).with("extra", people["age"])) == people);
  const Table wrong{{"height", Column::of_texts({"1.7", "tall"})}};
  CHECK_FAILS(DataError, "lacks the columns 'age', 'town'", schema.conform(wrong));
  CHECK_FAILS(DataError, "'tall' at row index 1", schema.conform(wrong));
}

TEST_CASE("dense forms spell out one-hot columns") {
  const Table table{{"x", Column::of_integers({4, 5, 6})},
                    {"c", Column::of_one_hot(std::vector{1, missing_code, 0}, Dictionary{{"a", "b"}})}};
  CHECK(table.feature_names() == Names{"x", "c_a", "c_b"});
  CHECK(to_vector(to_row_major<float>(table)) == std::vector<float>{4, 0, 1, 5, 0, 0, 6, 1, 0});
  const Eigen::MatrixXd matrix = to_matrix(table);
  CHECK(std::vector(matrix.data(), matrix.data() + 9) == std::vector<double>{4, 5, 6, 0, 0, 1, 1, 0, 0});
  CHECK(view_matrix(matrix)["x2"].numbers().data() == matrix.data() + 6);
  CHECK_FAILS(DataError, "'town'", to_matrix(people));
}

TEST_CASE("a dense form past the limit is refused before it is allocated") {
  Names levels;
  for (int level = 0; level < 70'000; ++level) levels.push_back(std::to_string(level));
  const Table table{{"id", Column::of_missing(ColumnType::one_hot, 70'000, Dictionary{levels})}};
  CHECK_FAILS(DataError, "past the limit", to_matrix(table));
}

TEST_CASE("missing and infinite cells are counted at any length, on every target") {
  on_each_simd_target([] {
    std::vector<double> cells;
    for (std::size_t size = 1; size < 40; ++size) {
      cells.push_back(size % 3 == 0 ? missing_number : size % 3 == 1 ? 1.5 : -HUGE_VAL);
      const auto [nans, infinities] = count_non_finite(std::span<const double>{cells});
      CHECK(nans == size / 3);
      CHECK(infinities == (size + 1) / 3);
    }
  });
}
