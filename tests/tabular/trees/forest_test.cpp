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

TEST_CASE("forests beat one tree on new rows, and the out-of-bag score foretells their own") {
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
      CHECK(score_of(forest) > alone);
      CHECK(std::abs(*forest.learned<RandomForestRegressor>().oob_score - score_of(forest)) < 0.04);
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

TEST_CASE("a forest resolves more values than it has keys") {
  const Column x = numbers(300'000, [](std::size_t row) { return row; });
  const Task task = regression({{"x", x}}, numbers(300'000, [](std::size_t row) { return row > 123'457; }));
  CHECK(RandomForestRegressor{.n_estimators = 1, .bootstrap = false}.fit(task).predict(task.features()) ==
        task.target());
}

TEST_CASE("a category of many meaningless levels does not crowd out the other columns") {
  const auto with_noise = [](const Task& task, Seed seed) {
    Random random{seed};
    const Column noise = levels(task.rows(), 300, [&](auto) { return random.below(300); });
    return task.with_features(task.features().with("noise", noise));
  };
  const Task train = mixed_task(1500, 0, 8);
  const Task test = mixed_task(1500, 0, 9);
  for (const Step& step :
       {Step{RandomForestRegressor{.n_estimators = 30}}, Step{ExtraTreesRegressor{.n_estimators = 30}}}) {
    const double clean = evaluate(step.fit(train), test)["rmse"];
    CHECK(evaluate(step.fit(with_noise(train, 1)), with_noise(test, 2))["rmse"] < 1.03 * clean);
  }
}
