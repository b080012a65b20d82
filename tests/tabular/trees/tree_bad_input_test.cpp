#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/forest.hpp>

#include <atomic>

#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

// These can each fit their training rows exactly, or to many digits.
std::vector<Step> classifiers() {
  return {DecisionTreeClassifier{}, DecisionTreeClassifier{.criterion = Criterion::entropy},
          RandomForestClassifier{.n_estimators = 3, .bootstrap = false},
          ExtraTreesClassifier{.n_estimators = 3},
          HistGradientBoostingClassifier{.learning_rate = 0.5, .max_iter = 30, .min_samples_leaf = 1}};
}

std::vector<Step> regressors() {
  return {DecisionTreeRegressor{}, RandomForestRegressor{.n_estimators = 3, .bootstrap = false},
          ExtraTreesRegressor{.n_estimators = 3},
          HistGradientBoostingRegressor{.learning_rate = 1, .max_iter = 5, .min_samples_leaf = 1}};
}

Column alternating(std::size_t rows) {
  return numbers(rows, [](std::size_t row) { return row % 2; });
}

void check_classifiers_fit(const Task& task) {
  for (const Step& step : classifiers()) {
    CAPTURE(step.name());
    CHECK(evaluate(step.fit(task), task)["accuracy"] == 1);
  }
}

}  // namespace

TEST_CASE("constant and empty columns are passed over") {
  const Table useless{{"same", numbers(8, [](auto) { return 3; })},
                      {"none", Column::of_missing(ColumnType::number, 8)},
                      {"one", levels(8, 1, [](auto) { return 0; })},
                      {"blank", Column::of_missing(ColumnType::category, 8)}};
  check_classifiers_fit(classification(useless.with("x", alternating(8)), alternating(8)));
  for (const Step& step : regressors()) {
    const Model model = step.fit(regression(useless, alternating(8)));
    CHECK(largest_gap(model.outputs(useless), std::vector(8, 0.5)) < 1e-12);
    CHECK(model.statistics()["importance"] == Column::of_numbers({0, 0, 0, 0}));
  }
}

TEST_CASE("duplicate rows with different labels get their shares") {
  const Task task = classification({{"x", Column::of_numbers({1, 1, 1, 1, 2, 2})}},
                                   Column::of_integers({0, 0, 0, 1, 0, 1}));
  for (const Step& step : classifiers()) {
    CHECK(largest_gap(step.fit(task).outputs(task.features()).slice(3, 2), {0.75, 0.5}) < 1e-6);
  }
}

TEST_CASE("a class of one row is learned, also when rows are held out") {
  const auto task_of = [](std::size_t rows) {
    const Column label = numbers(rows, [](std::size_t row) { return row == 7 ? 2 : row % 2; });
    return classification({{"x", label}}, label);
  };
  check_classifiers_fit(task_of(60));
  const Task large = task_of(12'000);
  for (const Step& step : {Step{HistGradientBoostingClassifier{}}, Step{RandomForestClassifier{}}}) {
    CHECK(evaluate(step.fit(large), large)["accuracy"] >= 11'999 / 12'000.0);
  }
}

TEST_CASE("very large, very small and very close values are told apart") {
  const double most = std::numeric_limits<double>::max();
  const double least = std::numeric_limits<double>::denorm_min();
  const double after_one = std::nextafter(1.0, 2.0);
  const Column x =
      Column::of_numbers({-most, -1e300, -least, 0, least, 1e-300, 1, after_one,
                          std::nextafter(after_one, 2.0), 1e300, std::nextafter(most, 0.0), most});
  check_classifiers_fit(classification({{"x", x}}, alternating(x.size())));

  const auto zeros =
      DecisionTreeRegressor{}.fit(regression({{"x", Column::of_numbers({-0.0, 0.0})}}, alternating(2)));
  CHECK(zeros->leaf_count() == 1);
}

TEST_CASE("targets and weights of any size give the same model") {
  const Table table{{"x", numbers(16, [](std::size_t row) { return row; })}};
  const auto check_fits = [&](double offset, double size, double weight) {
    const Column target = numbers(16, [=](std::size_t row) { return offset + size * (row * 7 % 5); });
    for (const Step& step : regressors()) {
      CAPTURE(step.name());
      CAPTURE(size);
      const Model model =
          step.fit(weighted(regression(table, target), numbers(16, [=](auto) { return weight; })));
      CHECK(largest_gap(model.outputs(table), to_vector(target.numbers())) <= 1e-6 * size);
      CHECK(model.statistics()["importance"] == Column::of_numbers({1}));
    }
  };
  check_fits(0, 4e307, 1);
  check_fits(0, 1e-300, 1);
  check_fits(0x1p40, 1, 1);
  check_fits(0, 1, 1e300);
  check_fits(0, 1, 1e-300);

  const Task extremes =
      regression(table, numbers(16, [](std::size_t row) { return std::pow(1e40, row - 7.5); }));
  CHECK(DecisionTreeRegressor{}.fit(extremes).predict(table) == extremes.target());
  const Task uneven = weighted(classification(table, alternating(16)), extremes.target());
  CHECK(DecisionTreeClassifier{}.fit(uneven).predict(table) == uneven.target());
  CHECK_FAILS(DataError, "too large to add up",
              DecisionTreeRegressor{}.fit(weighted(extremes, numbers(16, [](auto) { return 1e308; }))));
  CHECK_FAILS(DataError, "lower learning_rate",
              HistGradientBoostingRegressor{.learning_rate = 1e30}.fit(mixed_task(100, 0, 1)));
}

TEST_CASE("a category of 10,000 levels is learned, in memory that follows the nodes") {
  const std::size_t rows = 150'000;
  const Column label = numbers(rows, [](std::size_t row) { return Random{row % 10'000}.bits() % 2; });
  const Column wide = levels(rows, 10'000, [](std::size_t row) { return row % 10'000; });
  const Task task = classification({{"wide", wide}}, label);
  for (const Step& step :
       {Step{DecisionTreeClassifier{}}, Step{RandomForestClassifier{.n_estimators = 5}},
        Step{HistGradientBoostingClassifier{.max_iter = 10, .early_stopping = EarlyStopping::off}}}) {
    CHECK(evaluate(step.fit(task), task)["accuracy"] == 1);
  }
  const Task smaller = task.take(Rows(task.source_rows().begin(), task.source_rows().begin() + 10'000));
  const auto extra = ExtraTreesClassifier{.n_estimators = 1}.fit(smaller);
  CHECK(evaluate(extra, smaller)["accuracy"] == 1);
  std::size_t listed = 0;
  for (const std::vector<Code>& codes : extra->trees()[0].level_sets) listed += codes.size();
  CHECK(listed <= 10'000 * std::log2(10'000));
}

TEST_CASE("a chain-shaped tree is grown and pruned without recursion") {
  const std::size_t rows = 5000;
  const Task task =
      classification({{"x", numbers(rows, [](std::size_t row) { return row; })}}, alternating(rows));
  const auto model = DecisionTreeClassifier{.ccp_alpha = 1e-9}.fit(task);
  CHECK(model->depth() == rows - 1);
  CHECK(evaluate(model, task)["accuracy"] == 1);
}

TEST_CASE("rows of weight 0 change nothing in boosting") {
  const Column x = numbers(110, [](std::size_t row) { return row < 100 ? row : 1e6; });
  const Task all =
      weighted(regression({{"x", x}}, numbers(110, [](std::size_t row) { return std::sin(row / 9.0); })),
               numbers(110, [](std::size_t row) { return row < 100; }));
  const Task first = regression(all.features().slice(0, 100), all.target().slice(0, 100));
  const HistGradientBoostingRegressor step;
  CHECK(step.fit(all).predict(all.features()) == step.fit(first).predict(all.features()));
}

TEST_CASE("forests and boosting give the same bits on 1, 2 and 7 threads") {
  const Task task = mixed_task(20'000, 2, 2);
  for (const Step& step : {Step{RandomForestClassifier{.n_estimators = 3}},
                           Step{HistGradientBoostingClassifier{.max_iter = 10}}}) {
    const auto result_on = [&](std::size_t threads) {
      const ThreadLimit limit{threads};
      return step.fit(task).predict_proba(task.features());
    };
    const Table alone = result_on(1);
    CHECK(result_on(2) == alone);
    CHECK(result_on(7) == alone);
  }
}

TEST_CASE("forests and boosting report progress and can be cancelled") {
  struct Impatient : Observer {
    void on_progress(const Progress& progress) override { done = progress.done; }
    bool cancelled() override { return done >= 3; }
    std::atomic<std::size_t> done = 0;
  };
  for (const Step& step : {Step{RandomForestRegressor{}}, Step{HistGradientBoostingRegressor{}}}) {
    Impatient observer;
    const ObserverScope scope{observer};
    CHECK_THROWS_AS(step.fit(mixed_task(100, 0, 3)), Cancelled);
    CHECK(observer.done < 100);
  }
}
