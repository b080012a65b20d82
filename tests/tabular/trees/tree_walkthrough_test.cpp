// The figures that scikit-learn gives on the bundled tables.
#include <cauce/core/pipeline.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/forest.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>

#include <cmath>

#include "support/helpers.hpp"
#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Task bundled(const std::string& name, const std::string& target = "target") {
  return {read_csv(source_path("datasets/" + name + ".csv")), {.target = target}};
}

TrainTest parts_of(const std::string& name, const std::string& target = "target") {
  const Task task = bundled(name, target);
  return {task.take(expected_rows("/" + name + "/train")),
          task.take(expected_rows("/" + name + "/validation"))};
}

double hits(const Column& predicted, const Task& task) {
  return std::round(accuracy(task.target(), predicted) * task.rows());
}

double cross_validated(const Step& step, const Task& task, const StratifiedKFold& folds, const char* metric) {
  double sum = 0;
  for (const auto& [train, test] : folds.split(task))
    sum += evaluate(step.fit(task.take(train)), task.take(test))[metric];
  return sum / folds.n_splits;
}

}  // namespace

TEST_CASE("trees, forests and boosting on wine and breast cancer") {
  for (const std::string name : {"wine", "breast_cancer"}) {
    CAPTURE(name);
    const auto [train, validation] = parts_of(name);
    const auto check_spread = [&](const Model& model, const std::string& key) {
      const double found = hits(model.predict(validation.features()), validation);
      const std::string spread = ("/" + name).append("/hits/").append(key);
      CHECK(found >= expected_number(spread + "/min"));
      CHECK(found <= expected_number(spread + "/max"));
    };
    const Model tree = DecisionTreeClassifier{}.fit(train);
    check_spread(tree, "tree");
    CHECK(evaluate(tree, train)["accuracy"] == 1);
    check_spread(RandomForestClassifier{}.fit(train), "forest");

    const Model scaled = Pipeline{StandardScaler{}, DecisionTreeClassifier{}}.fit(train);
    CHECK(scaled.predict(validation.features()) == tree.predict(validation.features()));

    const Model boosted = HistGradientBoostingClassifier{}.fit(train);
    staged_outputs(boosted, validation.features(), [&](std::size_t round, const Array<double>& outputs) {
      if (round != 1 && round != 5 && round != 20 && round != 100) return;
      const double expected =
          expected_number("/" + name + "/hits/boosting_by_round/" + std::to_string(round));
      CHECK(std::abs(hits(boosted.decide(outputs), validation) - expected) <= 2);
    });
  }
}

TEST_CASE("the wine tree of depth 2 reads as scikit-learn's") {
  std::string expected;
  for (const std::string& line : expected_names("/wine/depth_2_tree")) expected += line + '\n';
  CHECK(export_text(DecisionTreeClassifier{.max_depth = 2}.fit(parts_of("wine").train)) == expected);
}

TEST_CASE("a tree's accuracy over the folds of iris") {
  const double found =
      cross_validated(DecisionTreeClassifier{}, bundled("iris"), {.shuffle = true, .seed = 42}, "accuracy");
  CHECK(found == doctest::Approx(expected_number("/iris/tree_accuracy/median")));
}

TEST_CASE("boosting pipelines on the service table") {
  const auto [train, validation] = parts_of("service", "incidencia");
  const ColumnTransformer prepare{
      {"num", numeric_columns,
       Pipeline{SimpleImputer{.strategy = Impute::median, .add_indicator = true}, StandardScaler{}}},
      {"cat",
       {"canal", "segmento"},
       Pipeline{SimpleImputer{.strategy = Impute::constant, .fill_value = "ausente"}, OneHotEncoder{}}}};
  for (const int leaves : {7, 15}) {
    const Pipeline pipeline{prepare, HistGradientBoostingClassifier{
                                         .max_iter = 120, .max_leaf_nodes = leaves, .l2_regularization = 1}};
    const std::string figures = "/service/boosting/" + std::to_string(leaves);
    const double folds =
        cross_validated(pipeline, train, {.n_splits = 3, .shuffle = true, .seed = 12}, "log_loss");
    CHECK(std::abs(folds - expected_number(figures + "/cv_log_loss")) < 0.02);
    CHECK(std::abs(evaluate(pipeline.fit(train), validation)["log_loss"] -
                   expected_number(figures + "/validation/log_loss")) < 0.02);
  }
}
