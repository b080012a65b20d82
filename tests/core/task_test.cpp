#include <cauce/core/task.hpp>

#include <cmath>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

const Table visits{{"id", Column::of_integers({7, 8, 9, 10})},
                   {"spent", Column::of_numbers({1.5, 2, 0, 4})},
                   {"outcome", Column::of_texts({"stay", "leave", "stay", "stay"})},
                   {"count", Column::of_integers({1, 2, 3, 4})}};

std::string positive_of(const std::vector<std::optional<std::string>>& labels) {
  return Task{{{"y", Column::of_texts(labels)}}, {.target = "y"}}.roles().positive;
}

}  // namespace

TEST_CASE("a column with a role is no feature, and follows its rows") {
  const Task task{visits, {.target = "outcome", .weight = "count", .ids = {"id"}}};
  CHECK(task.features().names() == Names{"spent"});
  const Task part = task.take(Rows{3, 0, 2}).take(Rows{2, 0});
  CHECK(to_vector(part.weights()) == std::vector<double>{3, 4});
  CHECK(to_vector(part.source_rows()) == Rows{2, 3});
  CHECK(part.role_columns()["id"] == Column::of_integers({9, 10}));
  CHECK(part.labels().classes.size() == 1);
  CHECK(part.source_classes().size() == 2);
}

TEST_CASE("the target decides the problem and the positive label") {
  CHECK(Task{visits, {.target = "spent"}}.roles().problem == Problem::regression);
  CHECK(Task{visits, {.target = "count"}}.roles().problem == Problem::classification);
  CHECK(positive_of({"stay", "leave", "stay"}) == "leave");
  CHECK(positive_of({"Yes", "no", "Yes"}) == "Yes");
  CHECK_FAILS(DataError, "did you mean 'leave'", Task{visits, {.target = "outcome", .positive = "leve"}});
}

TEST_CASE("labels keep their type, sorted by value") {
  const Task task{{{"y", Column::of_integers({10, -2, 9, 10})}}, {.target = "y"}};
  CHECK(task.labels().classes.values() == Column::of_integers({-2, 9, 10}));
  CHECK(to_vector(task.labels().codes) == std::vector{2, 0, 1, 2});
}

TEST_CASE("a role that cannot be played is refused") {
  const auto with = [](std::initializer_list<double> cells) {
    return visits.with("bad", Column::of_numbers(cells));
  };
  CHECK_FAILS(DataError, "did you mean 'outcome'", Task{visits, {.target = "Outcome"}});
  CHECK_FAILS(DataError, "missing label at row index 2",
              Task{with({1, 0, missing_number, 1}), {.target = "bad"}});
  CHECK_FAILS(DataError, "infinite value at row index 1", Task{with({1, HUGE_VAL, 0, 1}), {.target = "bad"}});
  CHECK_FAILS(DataError, "-1 at row index 3", Task{with({1, 0, 2, -1}), {.weight = "bad"}});
  CHECK_FAILS(DataError, "a quantity", Task{visits, {.target = "spent", .problem = Problem::classification}});
}
