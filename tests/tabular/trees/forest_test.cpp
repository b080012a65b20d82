#include <cauce/core/observer.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/forest.hpp>

#include <numeric>

#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;

TEST_CASE("a forest gives the mean of its trees") {
  const Task task = mixed_task(300, 3, 1);
  const auto forest = RandomForestClassifier{.n_estimators = 7}.fit(task);
  REQUIRE(forest->trees().size() == 7);
  std::vector<double> mean(3 * task.rows());
  for (std::size_t tree = 0; tree < 7; ++tree) {
    const Array<double> own = tree_outputs(forest, task.features(), tree);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += own[i] / 7;
  }
  CHECK(largest_gap(forest.outputs(task.features()), mean) < 1e-14);
  CHECK_FAILS(OptionError, "there are 7", tree_outputs(forest, task.features(), 7));
}

TEST_CASE("a smaller forest is the start of a larger one, and another seed gives another") {
  const Task task = mixed_task(300, 0, 2);
  const auto small = ExtraTreesRegressor{.n_estimators = 2}.fit(task);
  CHECK(
      std::ranges::equal(small->trees(), ExtraTreesRegressor{.n_estimators = 5}.fit(task)->trees().first(2)));
  CHECK(small->trees()[0] != ExtraTreesRegressor{.n_estimators = 1, .seed = 1}.fit(task)->trees()[0]);
}

TEST_CASE("the bootstrap draws as many rows as there are, and about 63% of them") {
  const auto forest = RandomForestRegressor{.n_estimators = 1, .max_depth = 1}.fit(mixed_task(5000, 0, 3));
  const TreeNode& root = forest->trees()[0].nodes[0];
  CHECK(root.weight == 5000);
  CHECK(root.rows == doctest::Approx(5000 * (1 - std::exp(-1.0))).epsilon(0.03));
}

TEST_CASE("forests beat one tree on new rows, and the out-of-bag score foretells by how much") {
  for (const std::size_t classes : {0, 2, 3}) {
    const Task train = mixed_task(2000, classes, 4);
    const Task test = mixed_task(2000, classes, 5);
    const auto score_of = [&](const Model& model) {
      return evaluate(model, test)[classes > 0 ? "accuracy" : "r2"];
    };
    const auto either = [&](const Step& classifier, const Step& regressor) {
      return classes > 0 ? classifier : regressor;
    };
    const double alone = score_of(either(DecisionTreeClassifier{}, DecisionTreeRegressor{}).fit(train));
    for (const Step& step : {either(RandomForestClassifier{}, RandomForestRegressor{}),
                             either(ExtraTreesClassifier{}, ExtraTreesRegressor{})}) {
      const Model forest = step.with("bootstrap", true).with("oob_score", true).fit(train);
      CHECK(score_of(forest) > alone + 0.02);
      CHECK(std::abs(*forest.learned<RandomForestRegressor>().oob_score - score_of(forest)) < 0.03);
    }
  }
}

TEST_CASE("the out-of-bag score says when it has too few rows") {
  const Task task = mixed_task(100, 2, 6);
  WarningLog log;
  const ObserverScope scope{log};
  RandomForestClassifier{.n_estimators = 2, .oob_score = true}.fit(task);
  REQUIRE(log.warnings().size() == 1);
  CHECK(log.warnings()[0].find("use more trees") != std::string::npos);
  CHECK_FAILS(OptionError, "needs bootstrap", ExtraTreesClassifier{.oob_score = true}.fit(task));
  CHECK_FAILS(DataError, "every tree drew", RandomForestRegressor{.oob_score = true}.fit(task.take(Rows{0})));
}

TEST_CASE("importances add up to 1 and pass over noise") {
  const std::vector<double> shares =
      RandomForestRegressor{}.fit(mixed_task(1000, 0, 7))->feature_importances();
  CHECK(std::reduce(shares.begin(), shares.end()) == doctest::Approx(1));
  CHECK(std::ranges::max_element(shares) == shares.begin());
  CHECK(std::ranges::min_element(shares) == shares.begin() + 2);
}

TEST_CASE("a forest resolves more values than a histogram has bins") {
  const Column x = numbers(20'000, [](std::size_t row) { return row; });
  const Task task = regression({{"x", x}}, numbers(20'000, [](std::size_t row) { return row > 12'345; }));
  CHECK(RandomForestRegressor{.n_estimators = 1, .bootstrap = false}.fit(task).predict(task.features()) ==
        task.target());
}
