#include <cauce/core/observer.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/decision_tree.hpp>
#include <cauce/tabular/dummy.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/search.hpp>
#include <cauce/tabular/uncertainty.hpp>

#include <cmath>
#include <numeric>

#include "support/reference.hpp"
#include "support/service.hpp"

using namespace cauce;
using namespace cauce::testing;
using doctest::Approx;

namespace {

Task iris() { return {read_csv(source_path("datasets/iris.csv")), {.target = "target"}}; }

Column counting(std::size_t rows, double step = 1) {
  std::vector<double> cells(rows);
  for (std::size_t row = 0; row < rows; ++row) cells[row] = step * row;
  return Column::of_numbers(std::move(cells));
}

std::vector<double> accuracies(const Step& step, const Splitter& cv) {
  return to_vector(cross_validate(step, iris(), {.cv = cv}).folds["accuracy"].numbers());
}

}  // namespace

TEST_CASE("the iris table gives scikit-learn's scores, fold by fold") {
  const StratifiedKFold shuffled{.shuffle = true, .seed = 42};
  for (const auto& [name, cv] : std::vector<std::pair<std::string, Splitter>>{
           {"stratified_5", StratifiedKFold{}},
           {"kfold_5_seed_42", KFold{.shuffle = true, .seed = 42}},
           {"stratified_5_seed_42", shuffled},
           {"shuffle_5_test_0.2_seed_42", ShuffleSplit{.n_splits = 5, .test_size = 0.2, .seed = 42}}}) {
    CHECK(largest_gap(accuracies(LogisticRegression{}, cv),
                      expected_numbers("/iris/" + name + "/logistic_accuracy")) < 1e-12);
  }
  CHECK(cross_validate(LogisticRegression{}, iris(), {.cv = LeaveOneOut{}}).mean("accuracy") ==
        Approx{expected_number("/iris/leave_one_out_accuracy")});
  CHECK(cross_validate(DecisionTreeClassifier{}, iris(), {.cv = shuffled}).mean("accuracy") ==
        Approx{expected_number("/iris/tree_accuracy/median")});

  const GridSearch inner{Pipeline{StandardScaler{}, LogisticRegression{}},
                         {{"logisticregression.C", {0.01, 1, 100}}},
                         {.cv = StratifiedKFold{3}}};
  CHECK(largest_gap(accuracies(inner, shuffled), expected_numbers("/iris/nested_accuracy")) < 1e-12);
}

TEST_CASE("cross-validation keeps models and scores the training rows when asked") {
  const Task task = iris();
  const CrossValidation result =
      cross_validate(DecisionTreeClassifier{}, task,
                     {.cv = 3, .metrics = {"accuracy"}, .train_scores = true, .keep_models = true});
  CHECK(result.mean("train_accuracy") == 1);
  const Task tested = task.take(RoleFolds{3}.split(task)[2].test);
  CHECK(Scorer{"accuracy"}(outcomes_of(result.models.at(2), tested)) ==
        result.folds["accuracy"].numbers()[2]);
}

TEST_CASE("a class that a fold was trained without has probability 0") {
  const Task task{
      {{"x", counting(11)}, {"y", Column::of_texts({"a", "a", "a", "a", "a", "a", "a", "c", "c", "c", "b"})}},
      {.target = "y"}};
  const PredefinedSplit last{{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0}};
  const Table predictions = cross_val_predict(DummyClassifier{}, task, last);
  CHECK(predictions["probability_a"].numbers()[10] == Approx{0.7});
  CHECK(predictions["probability_b"].numbers()[10] == 0);
  CHECK(predictions["probability_c"].numbers()[10] == Approx{0.3});
  CHECK(predictions["prediction"].text(10) == "a");
  CHECK(predictions["prediction"].missing_count() == 10);
  CHECK(cross_validate(DummyClassifier{}, task, {.cv = last}).mean("log_loss") == Approx{36.043653});
  CHECK_FAILS(DataError, "tested in two folds",
              cross_val_predict(DummyClassifier{}, task, RepeatedKFold{2, 2}));
}

TEST_CASE("weights count in the scores, and a fold of one class has no ROC AUC") {
  const Task task{{{"x", counting(7)},
                   {"y", Column::of_integers({1, 1, 0, 1, 0, 1, 1})},
                   {"w", Column::of_numbers({1, 1, 1, 3, 1, 1, 1})}},
                  {.target = "y", .weight = "w"}};
  WarningLog log;
  const ObserverScope scope{log};
  const CrossValidation result =
      cross_validate(DummyClassifier{}, task, {.cv = PredefinedSplit{{-1, -1, -1, 0, 0, 1, 1}}});
  CHECK(result.folds["accuracy"].numbers()[0] == 0.75);
  CHECK(result.folds["roc_auc"].numbers()[0] == 0.5);
  CHECK(std::isnan(result.mean("roc_auc")));
  CHECK(log.warnings() == Names{"every row has the label '1', so roc_auc is not defined"});
}

TEST_CASE("what cannot work is refused") {
  CHECK_FAILS(DataError, "150 rows cannot fill 151 folds",
              cross_validate(DummyClassifier{}, iris(), {.cv = 151}));
  CHECK_FAILS(OptionError, "scores a regressor",
              cross_validate(DummyClassifier{}, iris(), {.metrics = {"rmse"}}));
  CHECK_FAILS(OptionError, "f1_macro", cross_validate(DummyClassifier{}, iris(), {.metrics = {"f1"}}));
  CHECK_FAILS(OptionError, "did you mean 'roc_auc'", Scorer{"roc_au"});
  CHECK_FAILS(OptionError, "is a transformer", cross_validate(StandardScaler{}, iris()));
  CHECK_FAILS(DataError, "both trains on and tests row index 1",
              cross_validate(DummyClassifier{}, iris(), {.cv = GivenFolds{{{{0, 1, 60}, {1}}}}}));
  CHECK_FAILS(DataError, "too many", LeaveOneOut::split({{{"x", counting(20'000)}}}));
}

TEST_CASE("time splits keep a gap in time, and equal times together") {
  const Task task{{{"t", Column::of_integers({1, 1, 2, 2, 2, 5, 6, 9, 9, 10, 11, 12})}}, {.time = "t"}};
  const std::vector<Fold> folds = TimeSeriesSplit{.n_splits = 2, .test_size = 2, .time_gap = 4}.split(task);
  CHECK(folds[0].test == Rows{7, 8, 9});
  CHECK(folds[0].train == Rows{0, 1, 2, 3, 4, 5});
  CHECK(folds[1].train == Rows{0, 1, 2, 3, 4, 5, 6});
  CHECK(TimeSeriesSplit{.n_splits = 2, .test_size = 2, .max_train_size = 4}.split(task)[0].train ==
        Rows{5, 6});
  CHECK_FAILS(DataError, "time_gap", TimeSeriesSplit{.n_splits = 2, .time_gap = 50}.split(task));

  const Task seconds{
      {{"t", Column::of_timestamps(std::vector<std::int64_t>{0, 1'000'000, 2'000'000, 3'000'000})}},
      {.time = "t"}};
  CHECK(TimeSeriesSplit{.n_splits = 2, .time_gap = 2}.split(seconds)[1].train == Rows{0, 1});
}

TEST_CASE("a three-way split is the course's two splits") {
  const auto [train, validation, test] = train_validation_test_split(Service{}.all, {.seed = 42});
  CHECK(to_vector(train.source_rows()) == expected_rows("/service/train"));
  CHECK(to_vector(validation.source_rows()) == expected_rows("/service/validation"));
  CHECK(to_vector(test.source_rows()) == expected_rows("/service/test"));
  const auto parts =
      train_validation_test_split({{{"x", counting(100)}}}, {.validation_size = 0.1, .test_size = 0.2});
  CHECK(Rows{parts.train.rows(), parts.validation.rows(), parts.test.rows()} == Rows{70, 10, 20});
}

TEST_CASE("curves are cross-validations") {
  const Table by_depth =
      validation_curve(DecisionTreeClassifier{}, iris(), "max_depth", {1, 2, "none"}, {.metric = "accuracy"});
  CHECK(by_depth["test_mean"].numbers()[0] == Approx{2.0 / 3});
  CHECK(by_depth["train_mean"].numbers()[2] == 1);

  // Each training set has the three classes alike, so the prior's loss is log 3.
  const Table by_rows = learning_curve(DummyClassifier{}, iris(), {0.025, 0.5, 1});
  CHECK(to_vector(by_rows["train_rows"].numbers()) == std::vector<double>{3, 60, 120});
  CHECK(largest_gap(by_rows["test_mean"].numbers(), std::vector(3, std::log(3))) < 1e-12);

  // By time, the latest training rows come first: here the one just before the 4 test rows.
  const Task series{{{"t", counting(12)}, {"x", counting(12)}, {"y", counting(12, 0.5)}},
                    {.target = "y", .time = "t"}};
  CHECK(learning_curve(DummyRegressor{}, series, {0.01}, {.cv = 2, .metric = "mae"})["test_mean"]
            .numbers()[0] == Approx{0.5 * 2.5});
}

TEST_CASE("shuffling a column costs twice the variance that it explains") {
  Random random{3};
  std::vector<double> noise(4000);
  for (double& cell : noise) cell = random.normal();
  const Task task{{{"x", counting(4000, 1.0 / 4000)},
                   {"noise", Column::of_numbers(noise)},
                   {"y", counting(4000, 3.0 / 4000)}},
                  {.target = "y"}};
  const Table importances = permutation_importance(LinearRegression{}.fit(task), task, {.metric = "mse"});
  CHECK(importances["importance"].numbers()[0] == Approx{2 * 9.0 / 12}.epsilon(0.02));
  CHECK(std::abs(importances["importance"].numbers()[1]) < 1e-9);
}

TEST_CASE("a bootstrap interval has the binomial's width, and is wider for rows that come in groups") {
  std::vector<Code> predicted(1000);
  std::vector<Code> groups(1000);
  for (int row = 0; row < 1000; ++row) {
    groups[row] = row / 10;
    predicted[row] = row < 200;
  }
  Outcomes outcomes{.outputs = std::vector(2000, 0.5),
                    .labels = Dictionary{{"a", "b"}},
                    .truth = std::vector<Code>(1000),
                    .predicted = predicted};
  const auto half_width = [&] {
    const auto [value, low, high] = bootstrap_interval("accuracy", outcomes, {.resamples = 4000});
    CHECK(value == 0.8);
    return (high - low) / 2;
  };
  CHECK(half_width() / (1.96 * std::sqrt(0.16 / 1000)) == Approx{1}.epsilon(0.04));
  outcomes.groups = groups;
  CHECK(half_width() / (1.96 * std::sqrt(0.16 / 100)) == Approx{1}.epsilon(0.04));
}

TEST_CASE("a comparison tells a real difference from noise") {
  const Service service;
  const auto outcomes = [&](const Step& model, const Task& rows) {
    return outcomes_of(Pipeline{service.prepare, model}.fit(service.train), rows);
  };
  const Outcomes logistic = outcomes(LogisticRegression{}, service.test);
  const Comparison with_prior = compare("log_loss", logistic, outcomes(DummyClassifier{}, service.test));
  CHECK(with_prior.lead.low > 0);
  CHECK(with_prior.lead.value == with_prior.second - with_prior.first);
  CHECK(compare("accuracy", logistic, outcomes(LogisticRegression{.C = 0.1}, service.test)).is_noise());
  CHECK(compare("accuracy", logistic, logistic).is_noise());
  CHECK_FAILS(DataError, "same rows",
              compare("accuracy", logistic, outcomes(DummyClassifier{}, service.validation)));
}
