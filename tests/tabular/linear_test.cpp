#include <cauce/core/conformance.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/wrappers.hpp>

#include <algorithm>
#include <cmath>

#include "support/helpers.hpp"
#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Task task_of(const Table& features, const Column& target, Problem problem = Problem::regression) {
  return {features.with("y", target), {.target = "y", .problem = problem}};
}

Task bundled(const std::string& name) {
  return {read_csv(source_path("datasets/" + name + ".csv")), {.target = "target"}};
}

/// The largest slope of C * loss + w^2 / 2 by any coefficient, in units of its column's size. It is 0 at the
/// optimum.
double steepest_slope(const Fitted<LogisticRegression>& model, const Task& task, double strength) {
  const Table features = expand_one_hot(task.features());
  const Array<double> probabilities = model.outputs(task.features());
  const std::size_t skipped = model.classes().size() - model->intercepts.size();
  double steepest = 0;
  for (std::size_t place = 0; const double coefficient : model->coefficients) {
    const std::size_t label = skipped + place / features.feature_count();
    const Array<double> cells = features[place++ % features.feature_count()].numbers();
    double slope = coefficient / strength;
    double size = 1;
    for (std::size_t row = 0; row < task.rows(); ++row) {
      slope += cells[row] * (probabilities[label * task.rows() + row] -
                             (std::cmp_equal(task.labels().codes[row], label) ? 1 : 0));
      size += std::abs(cells[row]);
    }
    steepest = std::max(steepest, std::abs(slope) / size);
  }
  return steepest;
}

}  // namespace

TEST_CASE("multinomial coefficients on iris equal scikit-learn's") {
  const auto model = LogisticRegression{}.fit(bundled("iris"));
  CHECK(largest_gap(model->coefficients, expected_numbers("/iris/coefficients")) < 1e-4);
  CHECK(largest_gap(model->intercepts, expected_numbers("/iris/intercept")) < 1e-4);
  CHECK(model.statistics().names() == Names{"feature", "coefficient_0", "coefficient_1", "coefficient_2"});
}

TEST_CASE("the defaults converge on unscaled and on separable tables") {
  WarningLog log;
  const ObserverScope scope{log};
  for (const std::string name : {"wine", "breast_cancer", "digits"}) {
    for (const double strength : {1.0, 1e6}) {
      CAPTURE(name);
      const Task task = bundled(name);
      CHECK(steepest_slope(LogisticRegression{.C = strength}.fit(task), task, strength) < 1e-6);
    }
  }
  CHECK(log.warnings() == Names{});
  LogisticRegression{.max_iter = 1}.fit(bundled("wine"));
  CHECK(log.warnings().at(0).find("did not converge") != std::string::npos);
}

TEST_CASE("many rows in order of class reach the optimum too") {
  const Task task = conformance_task({.kind = Kind::classifier}, 60'000);
  Rows by_class = to_vector(task.source_rows());
  std::ranges::stable_sort(by_class, {},
                           [codes = task.labels().codes](std::size_t row) { return codes[row]; });
  CHECK(steepest_slope(LogisticRegression{}.fit(task.take(by_class)), task, 1) < 1e-6);
}

TEST_CASE("least squares recovers a line, whatever the columns' units and however they repeat") {
  const Column a = Column::of_numbers({1e9 + 1, 1e9 + 2, 1e9 + 4, 1e9 + 7, 1e9});
  const Column b = Column::of_numbers({3e-200, 1e-200, 0, 2e-200, 5e-200});
  const Column y = Column::of_numbers({31, 12, 4, 27, 50});
  const auto model = LinearRegression{}.fit(
      task_of({{"a", a}, {"b", b}, {"constant", Column::of_numbers({2, 2, 2, 2, 2})}}, y));
  CHECK(largest_gap(
            std::vector{model->coefficients[0], model->coefficients[1] * 1e-200, model->coefficients[2]},
            {1, 10, 0}) < 1e-9);

  const auto repeated = LinearRegression{}.fit(task_of({{"a", a}, {"again", a}, {"b", b}}, y));
  CHECK(largest_gap(repeated->coefficients.slice(0, 2), {0.5, 0.5}) < 1e-4);
}

TEST_CASE("on one centred column, the penalties have closed forms") {
  const Task task = task_of({{"x", Column::of_numbers({-1, 1})}}, Column::of_numbers({-3, 3}));
  CHECK(Ridge{.alpha = 4}.fit(task)->coefficients[0] == doctest::Approx{1});
  CHECK(Lasso{.alpha = 1}.fit(task)->coefficients[0] == doctest::Approx{2});
  CHECK(Lasso{.alpha = 4}.fit(task)->coefficients[0] == 0);
  CHECK(ElasticNet{.alpha = 2}.fit(task)->coefficients[0] == doctest::Approx{1});
}

TEST_CASE("class weights are listed by label") {
  const Task task =
      task_of({{"x", Column::of_numbers({0, 0})}}, Column::of_texts({"a:b", "c"}), Problem::classification);
  CHECK(LogisticRegression{.class_weight = "a:b:3"}.fit(task).outputs(task.features())[0] ==
        doctest::Approx{0.75});
  CHECK_FAILS(OptionError, "'d', which is no class", LogisticRegression{.class_weight = "d:3"}.fit(task));
  CHECK_FAILS(OptionError, "label:factor", LogisticRegression{.class_weight = "balance"}.fit(task));
  CHECK_FAILS(DataError, "only one class, 'c'", LogisticRegression{}.fit(task.take(Rows{1})));
}

TEST_CASE("a score that overflows is an error, not a probability") {
  const Task task = task_of({{"x", Column::of_numbers({-0.01, 0.01})}}, Column::of_integers({0, 1}),
                            Problem::classification);
  CHECK_FAILS(DataError, "too large",
              LogisticRegression{.C = 1e6}.fit(task).predict({{"x", Column::of_numbers({1e308})}}));
}

TEST_CASE("a threshold decides the label, inside a pipeline too") {
  const Task task = task_of({{"x", Column::of_numbers({0, 0, 0, 0})}},
                            Column::of_texts({"fraud", "ok", "ok", "ok"}), Problem::classification);
  CHECK(Pipeline{ThresholdClassifier{.threshold = 0.2}}.fit(task).predict(task.features()).text(0) ==
        "fraud");
  CHECK(ThresholdClassifier{.threshold = 0.3}.fit(task).predict(task.features()).text(0) == "ok");
  CHECK_FAILS(DataError, "two classes", ThresholdClassifier{}.fit(bundled("iris")));
  CHECK_FAILS(OptionError, "a classifier", CalibratedClassifier{.estimator = Ridge{}}.fit(task));
}
