// Edge cases. tests/peers compares the indices with scikit-learn's.
#include <cauce/core/observer.hpp>
#include <cauce/tabular/folds.hpp>

#include <set>

#include "support/helpers.hpp"
#include "support/property.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Task with_role(std::vector<std::int64_t> cells, const Roles& roles) {
  return {{{"x", Column::of_integers(std::move(cells))}}, roles};
}

}  // namespace

TEST_CASE("by default, groups stay whole and time runs forward") {
  check_property([](const std::vector<std::uint8_t>& bytes, std::uint32_t seed) {
    std::vector<std::int64_t> cells{0, 1, 2};
    for (const std::uint8_t byte : bytes) cells.push_back(byte % 9);
    const auto values = [&](const Rows& rows) {
      std::set<std::int64_t> found;
      for (const std::size_t row : rows) found.insert(cells[row]);
      return found;
    };
    const Fold by_group = split_rows(with_role(cells, {.group = "x"}), {.seed = seed});
    const std::set<std::int64_t> trained = values(by_group.train);
    for (const std::int64_t group : values(by_group.test)) RC_ASSERT(!trained.contains(group));
    const Fold by_time = split_rows(with_role(cells, {.time = "x"}));
    RC_ASSERT(*values(by_time.train).rbegin() < *values(by_time.test).begin());
    RC_ASSERT(by_time.train.size() + by_time.test.size() == cells.size());
  });
}

TEST_CASE("equal times never straddle a fold") {
  const std::vector<Fold> folds =
      TimeSeriesSplit{.n_splits = 2}.split(with_role({3, 1, 2, 2, 3, 4, 4, 1, 5}, {.time = "x"}));
  CHECK(folds[0].train == Rows{1, 7});
  CHECK(folds[0].test == Rows{2, 3, 0, 4});
  CHECK(folds[1].test == Rows{5, 6, 8});
}

TEST_CASE("a class with fewer rows than folds is named, and each row is still tested once") {
  WarningLog log;
  const ObserverScope scope{log};
  std::set<std::size_t> tested;
  for (const Fold& fold :
       StratifiedKFold{}.split(with_role({1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3}, {.target = "x"}))) {
    CHECK(fold.test.size() == 3);
    tested.insert(fold.test.begin(), fold.test.end());
  }
  CHECK(tested.size() == 15);
  CHECK(log.warnings().at(0).ends_with("'3'"));
}

TEST_CASE("a split that cannot be made is refused") {
  CHECK_FAILS(OptionError, "'test_size'", split_rows(with_role({1, 2}, {}), {.test_size = 1}));
  CHECK_FAILS(OptionError, "both a group", split_rows(with_role({1, 2}, {.group = "x", .time = "x"})));
  CHECK_FAILS(DataError, "nothing is left to train on", split_rows(with_role({1}, {})));
  CHECK_FAILS(DataError, "time cannot split them", split_rows(with_role({4, 4}, {.time = "x"})));
  CHECK_FAILS(DataError, "2 groups cannot fill 5 folds",
              GroupKFold{}.split(with_role({1, 1, 1, 2, 2, 2}, {.group = "x"})));
}
