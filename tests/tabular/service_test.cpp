// The service table, from a split to a saved model, against scikit-learn's figures.
#include "support/service.hpp"

#include <cauce/core/conformance.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/dummy.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/linear.hpp>

#include <algorithm>
#include <cmath>

#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

void check_scores(const Evaluation& found, const std::string& pointer) {
  for (const auto& [metric, value] : found.scores) {
    CHECK(std::abs(value - expected_number(std::string{pointer}.append("/").append(metric))) < 1e-6);
  }
  CHECK(found.confusion->counts == expected_numbers(pointer + "/confusion"));
}

}  // namespace

TEST_CASE_FIXTURE(Service, "two stratified splits give 900, 300 and 300 rows") {
  CHECK(to_vector(train.source_rows()) == expected_rows("/service/train"));
  CHECK(to_vector(validation.source_rows()) == expected_rows("/service/validation"));
  CHECK(to_vector(test.source_rows()) == expected_rows("/service/test"));
  CHECK(std::round(1000.0 * std::ranges::count(all.labels().codes, 1) / all.rows()) == 409);
  const auto missing_per_mille = [](const Task& part) {
    return std::round(1000.0 * part.features()["uso"].missing_count() / part.rows());
  };
  CHECK(missing_per_mille(train) == 109);
  CHECK(missing_per_mille(validation) == 90);
  CHECK(missing_per_mille(test) == 127);
}

TEST_CASE_FIXTURE(Service, "the preparation turns 5 columns into 13 features") {
  const auto [fitted, prepared] = prepare.fit_transform(train);
  CHECK(fitted.output_schema().feature_names() == expected_names("/service/feature_names"));
  const Table scaling = fitted.part("num.standardscaler").statistics();
  CHECK(largest_gap(fitted.part("num.simpleimputer").statistics()["fill"].numbers(),
                    expected_numbers("/service/medians")) < 1e-9);
  CHECK(largest_gap(scaling["center"].numbers(), expected_numbers("/service/means")) < 1e-9);
  CHECK(largest_gap(scaling["scale"].numbers(), expected_numbers("/service/scales")) < 1e-9);
  CHECK(largest_gap(to_row_major<double>(prepared.features().slice(0, 5)),
                    expected_numbers("/service/first_prepared_rows")) < 1e-9);
  CHECK(fitted.transform(train.features()) == prepared.features());
}

TEST_CASE_FIXTURE(Service, "folds and validation agree for each penalty") {
  const std::vector<Fold> folds = StratifiedKFold{.n_splits = 3, .shuffle = true, .seed = 12}.split(train);
  CHECK(folds[2].test == expected_rows("/service/folds_within_train/2"));
  for (const std::string strength : {"0.1", "1", "10"}) {
    const Step pipeline =
        Step{Pipeline{{"prepare", prepare}, {"model", LogisticRegression{}}}}.with("model.C", strength);
    double loss = 0;
    for (const Fold& fold : folds)
      loss += evaluate(pipeline.fit(train.take(fold.train)), train.take(fold.test))["log_loss"] / 3;
    CHECK(std::abs(loss - expected_number("/service/logistic/" + strength + "/cv_log_loss")) < 1e-6);
    check_scores(evaluate(pipeline.fit(train), validation), "/service/logistic/" + strength + "/validation");
  }
}

TEST_CASE_FIXTURE(Service, "the refitted model beats the prior, and survives its file") {
  const Task both = concat(train, validation);
  const Model model = Pipeline{{"prepare", prepare}, {"model", LogisticRegression{.C = 0.1}}}.fit(both);
  check_scores(evaluate(model, test), "/service/final/test");
  check_scores(evaluate(DummyClassifier{}.fit(both), test), "/service/prior/test");
  CHECK(largest_gap(model.part("model").learned<LogisticRegression>().coefficients,
                    expected_numbers("/service/final/coefficients")) < 1e-5);

  const ScratchFolder folder;
  model.save(folder / "service.cauce");
  const Model loaded = load_model(folder / "service.cauce");
  CHECK(loaded.predict_proba(test.features()) == model.predict_proba(test.features()));
  CHECK(loaded.predict(test.features()).type() == ColumnType::integer);

  const Table reversed = read_csv(folder.write(
      "new.csv",
      "segmento,canal,antiguedad,importe,uso\nnuevo,aplicacion,2,60,0.2\nrecurrente,web,9,,-0.7\n"));
  WarningLog log;
  const ObserverScope scope{log};
  CHECK(largest_gap(loaded.predict_proba(reversed)["1"].numbers(),
                    expected_numbers("/service/final/new_rows")) < 1e-5);
  CHECK(log.warnings() == Names{"column 'canal' has 'aplicacion' in 1 row, which training did not have"});
  CHECK_FAILS(DataError, "lacks the column 'importe'", loaded.predict(reversed.drop({"importe"})));
}

TEST_CASE_FIXTURE(Service, "the preparation and the whole pipeline conform") {
  CHECK(check_conformance(prepare, builtin_steps(), train) == Names{});
  CHECK(check_conformance(Pipeline{prepare, LogisticRegression{}}, builtin_steps(), train) == Names{});
}
