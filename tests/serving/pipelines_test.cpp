// Every built-in step gives a row the bits that it gives a batch, and allocates nothing for it.
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/wrappers.hpp>

#include <thread>

#include "raw_rows.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Step named(std::string_view name) { return builtin_steps().step(name); }

Step preparation() {
  const Step fill = named("SimpleImputer").with("add_indicator", true);
  return ColumnTransformer{
      {"num", {"uso", "importe", "opened", "closed"}, Pipeline{DateParts{}, fill, named("StandardScaler")}},
      {"cat", {"canal"}, Pipeline{fill.with("strategy", "constant"), named("OneHotEncoder")}},
      {"ids", {"code", "town"}, named("OneHotEncoder")}};
}

void check_step(const Step& step, std::size_t classes) {
  INFO(step.to_json());
  const Model model = step.fit(raw_task(200, classes, 1));
  CHECK(check_rows(model, raw_task(60, classes, 2, true).features()) == 0);
}

Table doubled(const Table& table) {
  std::vector<double> cells;
  for (const double cell : table["importe"].numbers()) cells.push_back(2 * cell);
  return table.with("importe", Column::of_numbers(cells));
}

}  // namespace

TEST_CASE("the allocation count sees both ways to allocate") {
  const std::size_t before = allocation_count();
  const Buffer<double> buffer{3};
  const std::vector<double> vector(3);
  const std::size_t made = allocation_count() - before;
  CHECK(made == 2);
}

TEST_CASE("each built-in step, after the preparation of raw rows") {
  for (const Step& step : builtin_steps().steps()) {
    const Traits traits = step.traits();
    if (traits.kind_varies || step.name() == "ColumnTransformer") continue;
    const std::size_t classes = traits.kind == Kind::regressor ? 0 : 2;
    check_step(Pipeline{preparation(), step}, classes);
    if (traits.kind == Kind::classifier && step.name() != "ThresholdClassifier")
      check_step(Pipeline{preparation(), step}, 3);
  }
}

TEST_CASE("options that take another path") {
  for (const Step& step :
       {named("KNeighborsClassifier").with("metric", "cosine").with("weights", "distance"),
        named("KNeighborsClassifier").with("metric", "manhattan"), named("SVC").with("kernel", "linear"),
        named("SVC").with("kernel", "poly").with("probability", false),
        named("CalibratedClassifier").with("method", "isotonic"),
        named("QuantileTransformer").with("output_distribution", "normal"),
        named("KBinsDiscretizer").with("encode", "ordinal")}) {
    check_step(Pipeline{preparation(), step}, 3);
  }
  const Step few = ColumnTransformer{{"num", {"uso", "importe"}, named("SimpleImputer")}};
  check_step(Pipeline{few, named("KNeighborsRegressor").with("algorithm", "kd_tree")}, 0);
  check_step(
      ColumnTransformer{{"box", {"importe"}, named("PowerTransformer").with("method", "box_cox")},
                        {"mean", {"canal", "code"}, named("TargetEncoder")},
                        {"rank", {"canal"}, named("OrdinalEncoder").with("order", "web,missing,shop,phone")}},
      3);
  for (const Step& inverse :
       {named("StandardScaler"), named("QuantileTransformer"), named("PowerTransformer"),
        Step{Pipeline{SignedLog{}, Passthrough{}, named("MinMaxScaler")}}}) {
    check_step(TransformedTargetRegressor{named("DecisionTreeRegressor"), inverse}, 0);
  }
}

TEST_CASE("trees read raw columns, on each instruction set") {
  on_each_simd_target([] {
    for (const auto* name :
         {"DecisionTreeClassifier", "ExtraTreesClassifier", "HistGradientBoostingClassifier"})
      check_step(named(name), 3);
    check_step(Pipeline{preparation(), named("LogisticRegression")}, 2);
  });
}

TEST_CASE("trees whose columns all have few levels, and both zeros") {
  const Task task = raw_task(300, 3, 1);
  const Table rows = raw_task(200, 3, 2, true).features();
  for (const auto* name : {"RandomForestClassifier", "HistGradientBoostingClassifier"})
    CHECK(check_rows(named(name).fit(task.with_features(task.features().drop({"town"}))), rows) == 0);

  const Table signs{{"x", Column::of_numbers({-3, -1, 1})}, {"y", Column::of_numbers({0.5, 2, 9})}};
  const Table probes{{"x", Column::of_numbers({-2.5, -2, -1.5, -0.0, 0.0, 5e-324, -5e-324, missing_number})}};
  CHECK(check_rows(named("DecisionTreeRegressor").fit({signs, {.target = "y"}}), probes) == 0);
}

TEST_CASE("a step with no hook for rows goes through a table") {
  const Step own = FunctionTransformer<"Doubled", doubled>{};
  const Table rows = raw_task(60, 2, 2, true).features();
  CHECK(check_rows(Pipeline{own, preparation(), named("LogisticRegression")}.fit(raw_task(200, 2, 1)), rows) >
        0);
  const TransformedTargetRegressor binned{named("DecisionTreeRegressor"),
                                          named("KBinsDiscretizer").with("encode", "ordinal")};
  CHECK(check_rows(binned.fit(raw_task(200, 0, 1)), rows) > 0);
}

TEST_CASE("8 threads share one model") {
  const Model model = Pipeline{preparation(), named("RandomForestClassifier")}.fit(raw_task(200, 3, 1));
  const Table rows = raw_task(500, 3, 2, true).features();
  const Array<double> expected = to_row_major<double>(model.predict_proba(rows));
  std::vector<std::vector<double>> found(8);
  std::vector<std::jthread> threads;
  threads.reserve(found.size());
  for (std::vector<double>& own : found) {
    threads.emplace_back([&] {
      Predictor predictor = model.predictor();
      for (std::size_t row = 0; row < rows.rows(); ++row)
        std::ranges::copy(predictor.set_row(rows, row).predict().outputs(), std::back_inserter(own));
    });
  }
  threads.clear();
  for (const std::vector<double>& own : found) CHECK(std::ranges::equal(own, expected));
}
