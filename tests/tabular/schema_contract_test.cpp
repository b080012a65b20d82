// The service table's contract, from declaring its columns to serving and scoring new rows.
#include <cauce/io.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/running_evaluation.hpp>

#include "support/reference.hpp"
#include "support/service.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

const Declarations declared{{.name = "uso", .type = ColumnType::number, .unit = "index"},
                            {.name = "importe", .type = ColumnType::number, .unit = "EUR", .min = 0},
                            {.name = "antiguedad", .type = ColumnType::number, .unit = "months", .min = 0},
                            {.name = "canal", .type = ColumnType::category},
                            {.name = "segmento", .categories = {"nuevo", "recurrente"}},
                            {.name = "resultado_posterior", .known = Known::after_outcome}};

}  // namespace

TEST_CASE("a column that is known only after the outcome is refused as a feature") {
  const auto leaky = source_path("datasets/service_leak.csv");
  CHECK_FAILS(DataError, "cannot be a feature; drop 'resultado_posterior'",
              read_task(leaky, {.target = "incidencia"}, declared));
  CHECK(read_task(leaky, {.target = "incidencia"}, declared, {.drop = {"resultado_posterior"}}).table() ==
        read_csv(source_path("datasets/service.csv")));
}

TEST_CASE_FIXTURE(Service,
                  "a served model matches columns by name, reports what is new, and learns nothing") {
  const ScratchFolder folder;
  const Step pipeline = Pipeline{{"prepare", prepare}, {"model", LogisticRegression{.C = 0.1}}};
  pipeline.fit(concat(train, validation).with_declarations(declared)).save(folder / "before");
  const Model model = load_model(folder / "before");
  const Table rows = read_table(
      folder.write(
          "new.csv",
          "segmento,canal,antiguedad,importe,uso\nnuevo,aplicacion,2,60,0.2\nrecurrente,web,9,,-0.7\n"),
      reading_for(model));

  CHECK(largest_gap(model.predict_proba(rows)["1"].numbers(), expected_numbers("/service/final/new_rows")) <
        1e-5);
  CHECK(model.predict_proba(rows.select(model.input_schema().names())) == model.predict_proba(rows));
  CHECK_FAILS(DataError, "lacks the column 'importe'", model.predict(rows.drop({"importe"})));
  CHECK_FAILS(DataError, "declared at least 0",
              model.predict(rows.with("importe", Column::of_numbers({1, -1}))));
  const std::vector<Finding> report = input_report(model, rows);
  REQUIRE(report.size() == 1);
  CHECK(report[0].message == "column 'canal' has 'aplicacion' in 1 row, which training did not have");
  CHECK(input_report(model, test.features()).empty());

  model.save(folder / "after");
  CHECK(read_text(folder / "after") == read_text(folder / "before"));
  CHECK(*Declarations::from_json(declarations_of(model).to_json()).find("importe") ==
        *declared.find("importe"));
}

TEST_CASE_FIXTURE(Service, "describe gives the missing share of each part") {
  const Table parts =
      describe_parts({{"train", train.table()}, {"validation", validation.table()}, {"test", test.table()}});
  CHECK(largest_gap(parts["missing_share"].slice(0, 3).numbers(), {0.109, 0.090, 0.127}) < 5e-4);
}

TEST_CASE("scores of rows that come in chunks are those of all the rows") {
  for (const Step& step : {Step{LogisticRegression{}}, Step{Ridge{}}}) {
    Table table = conformance_task(step.traits()).table();
    std::vector<double> weights(table.rows());
    for (std::size_t row = 20; row < weights.size(); ++row) weights[row] = row % 4;
    table = table.with("weight", Column::of_numbers(weights));
    Rows training;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (table["target"].text(row) != "high") training.push_back(row);
    }
    for (const std::string weight : {"", "weight"}) {
      const Model model = step.fit(Task{table.take(training), {.target = "target", .weight = weight}});
      const Evaluation whole = evaluate(model, table);
      RunningEvaluation running{model};
      CHECK_FAILS(DataError, "no rows", running.result());
      for (std::size_t begin = 0; begin < table.rows(); begin += 10) running.add(table.slice(begin, 10));
      const Evaluation chunked = running.result();
      CHECK(chunked.rows == whole.rows);
      CHECK(chunked.scores.size() == whole.scores.size());
      for (const auto& [metric, value] : whole.scores)
        CHECK(chunked[metric] == doctest::Approx{value}.epsilon(1e-12));
      if (whole.confusion) CHECK(chunked.confusion->table() == whole.confusion->table());
    }
  }
}

TEST_CASE_FIXTURE(Service, "the area under the ROC curve hardly moves when its probabilities are rounded") {
  const Model model = Pipeline{prepare, LogisticRegression{}}.fit(train);
  Random random{0};
  Rows rows(300'000);
  std::vector<double> uses(rows.size());
  for (std::size_t& row : rows) row = random.below(all.rows());
  for (double& use : uses) use = random.normal();
  const Table table = all.table().take(rows).with("uso", Column::of_numbers(uses));
  RunningEvaluation running{model};
  for (std::size_t begin = 0; begin < table.rows(); begin += 30'000) {
    running.add(table.slice(begin, 30'000));
    if (begin > 0) continue;
    CHECK(std::abs(running.result()["roc_auc"] - evaluate(model, table.slice(0, 30'000))["roc_auc"]) < 1e-12);
  }
  CHECK(std::abs(running.result()["roc_auc"] - evaluate(model, table)["roc_auc"]) < 1e-6);
  CHECK(running.result().positive == "1");
}
