#include <cauce/core/conformance.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/split.hpp>
#include <cauce/tabular/svm.hpp>

#include <algorithm>
#include <cmath>

#include "../kernels/tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Table at(std::initializer_list<double> values) { return {{"x", Column::of_numbers(values)}}; }

Task two_points() { return {at({-1, 3}).with("y", Column::of_texts({"a", "b"})), {.target = "y"}}; }

/// Class c is normal around 2c, and has `shares[c]` of the rows.
Task bells(std::size_t rows, const std::vector<double>& shares, Random& random) {
  std::vector<double> x(rows);
  std::vector<std::int64_t> y(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (double left = random.uniform(); (left -= shares[y[row]]) > 0;) ++y[row];
    x[row] = 2.0 * y[row] + random.normal();
  }
  return {{{"x", Column::of_numbers(std::move(x))}, {"y", Column::of_integers(std::move(y))}},
          {.target = "y"}};
}

/// The log loss of the true probabilities.
double least_log_loss(const Task& task, const std::vector<double>& shares) {
  const auto x = task.features()[0].numbers();
  double loss = 0;
  for (std::size_t row = 0; row < task.rows(); ++row) {
    const auto density = [&](std::size_t c) {
      return shares[c] * std::exp(-std::pow(x[row] - 2.0 * c, 2) / 2);
    };
    double total = 0;
    for (std::size_t c = 0; c < shares.size(); ++c) total += density(c);
    loss -= std::log(density(task.target().integers()[row]) / total);
  }
  return loss / task.rows();
}

}  // namespace

TEST_CASE("SVMs get the walkthrough's figures on the moons") {
  const Task moons = bundled_task("moons");
  const Rows held = expected_rows("/moons/held");
  Rows train;
  for (std::size_t row = 0; row < moons.rows(); ++row) {
    if (std::ranges::count(held, row) == 0) train.push_back(row);
  }
  for (const std::string kernel : {"linear", "rbf"}) {
    const Step svc = Step{SVC{.probability = false, .tol = 1e-8}}.with("kernel", kernel);
    const Model model = Pipeline{StandardScaler{}, svc}.fit(moons.take(train));
    CHECK(evaluate(model, moons.take(held))["accuracy"] ==
          doctest::Approx(expected_number("/moons/" + kernel + "/accuracy")));
    const Table decisions = decision_function(model, moons.features().take(held).slice(0, 10));
    CHECK(largest_gap(decisions["1"].numbers(), expected_numbers("/moons/" + kernel + "/decision")) < 1e-4);
  }
}

TEST_CASE("the RBF gets the walkthrough's hits") {
  for (const std::string name : {"wine", "breast_cancer"}) {
    for (const bool probability : {false, true}) {
      CHECK(validation_hits(Pipeline{StandardScaler{}, SVC{.probability = probability}}, name) ==
            expected_number("/" + name + "/hits/svm_rbf"));
    }
  }
}

TEST_CASE("two points have the plane midway between them") {
  const auto model = SVC{.kernel = Kernel::linear, .tol = 1e-9}.fit(two_points());
  CHECK(model->support.vectors == at({-1, 3}));
  CHECK(largest_gap(model->support.dual_coef, {-0.125, 0.125}) < 1e-8);
  CHECK(model.statistics()["feature"] == Column::of_texts({"x", "(intercept)"}));
  CHECK(largest_gap(model.statistics()["coefficient"].numbers(), {0.5, -0.5}) < 1e-8);
  CHECK(model.predict(at({0.9, 1.1})) == Column::of_texts({"a", "b"}));
  CHECK(SVC{}.fit(two_points())->support.kernel.gamma == 0.25);
}

TEST_CASE("calibrated probabilities come close to the true ones") {
  Random random{1};
  for (const std::vector<double>& shares : {std::vector{0.85, 0.15}, std::vector{0.3, 0.5, 0.2}}) {
    const Task test = bells(3000, shares, random);
    const Model model = SVC{.kernel = Kernel::linear}.fit(bells(1500, shares, random));
    CHECK(evaluate(model, test)["log_loss"] < 1.02 * least_log_loss(test, shares));
  }
}

TEST_CASE("a machine that has memorised noise is not sure of new rows") {
  Random random{2};
  const Table features = normal_table(600, 30, random);
  const Table labels = drawn_table(600, 1, [&] { return static_cast<double>(random.below(2)); });
  const auto [train, test] =
      train_test_split({features.with("y", labels[0]), {.target = "y"}}, {.test_size = 0.5});
  CHECK(evaluate(SVC{.C = 100}.fit(train), test)["log_loss"] < 0.71);

  // Each group is one row twice over, nearly, so folds that split groups would reward memorising.
  const Table once = train.table().with("group", normal_table(300, 1, random)[0]);
  const Table twice = concat(once, once.with("x0", rescaled(once, 1, 0.01)["x0"]));
  CHECK(evaluate(SVC{.C = 100}.fit({twice, {.target = "y", .group = "group"}}), test.table())["log_loss"] <
        0.71);
}

TEST_CASE("rows that repeat with both labels are calibrated") {
  Random random{3};
  const Column level = random_one_hot(4000, 11, random);
  std::vector<std::int64_t> y;
  for (const Code code : level.codes()) y.push_back(random.uniform() < (code % 2 == 0 ? 0.9 : 0.1) ? 1 : 0);
  const Task task{{{"level", level}, {"y", Column::of_integers(std::move(y))}}, {.target = "y"}};
  CHECK(evaluate(SVC{}.fit(task), task)["log_loss"] == doctest::Approx(0.325).epsilon(0.03));
}

TEST_CASE("with probabilities the likelier class wins, even against the margin") {
  Random random{4};
  const Task task = bells(600, {0.8, 0.2}, random);
  const Table grid{{"x", drawn_table(2000, 1, [&] { return random.uniform(0, 3); })[0]}};
  for (const bool probability : {true, false}) {
    const Model model = SVC{.probability = probability}.fit(task);
    const auto margins = decision_function(model, grid)["1"].numbers();
    const auto chances = model.predict_proba(grid)["1"].numbers();
    const auto predicted = model.predict(grid).integers();
    std::size_t against_margin = 0;
    std::size_t against_chance = 0;
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      against_margin += (predicted[row] == 1) != (margins[row] > 0) ? 1 : 0;
      against_chance += (predicted[row] == 1) != (chances[row] > 0.5) ? 1 : 0;
    }
    CHECK(against_chance == 0);
    CHECK((against_margin > 0) == probability);
  }
}

TEST_CASE("three classes have a decision value for each pair, or for each class") {
  const Task task{at({0, 2, 6}).with("y", Column::of_texts({"a", "b", "c"})), {.target = "y"}};
  const Model model = SVC{.kernel = Kernel::linear, .tol = 1e-9}.fit(task);
  const auto first_row = [](const Table& table) {
    return std::vector{table[0].numbers()[0], table[1].numbers()[0], table[2].numbers()[0]};
  };
  const Table pairs = decision_function(model, at({3}), DecisionShape::ovo);
  CHECK(pairs.names() == Names{"a vs b", "a vs c", "b vs c"});
  CHECK(largest_gap(first_row(pairs), {-2, 0, 0.5}) < 1e-7);
  CHECK(largest_gap(first_row(decision_function(model, at({0}))), {2 + 2 / 9.0, 1 + 1 / 6.0, -0.25}) < 1e-7);
}

TEST_CASE("balanced class weights move the boundary to the middle") {
  Random random{5};
  const Task task = bells(3000, {0.9, 0.1}, random);
  CHECK(SVC{}.fit(task).predict(at({1.4})) == Column::of_integers({0}));
  CHECK(SVC{.class_weight = "balanced"}.fit(task).predict(at({0.6, 1.4})) == Column::of_integers({0, 1}));
}

TEST_CASE("SVR keeps the digits of offset and of tiny targets") {
  const Table x = at({0, 1, 2, 3});
  for (const auto& [factor, offset] : {std::pair{1.0, 1e9}, std::pair{1e-9, 0.0}}) {
    const Task task{x.with("y", rescaled(x, factor, offset)[0]), {.target = "y"}};
    for (const Kernel kernel : {Kernel::linear, Kernel::rbf}) {
      const Model model = SVR{.C = 1000, .epsilon = 0, .kernel = kernel}.fit(task);
      CHECK(largest_gap(model.outputs(x), to_vector(task.target().numbers())) < 2e-3 * factor);
    }
  }
}

TEST_CASE("the other kernels conform") {
  for (const Kernel kernel : {Kernel::linear, Kernel::poly}) {
    CHECK(check_conformance(SVC{.kernel = kernel, .probability = kernel == Kernel::linear},
                            builtin_steps()) == Names{});
    CHECK(check_conformance(SVR{.kernel = kernel}, builtin_steps()) == Names{});
  }
}

TEST_CASE("a solver that is cut short says so") {
  for (const Kernel kernel : {Kernel::linear, Kernel::rbf}) {
    WarningLog log;
    const ObserverScope scope{log};
    SVC{.kernel = kernel, .max_iter = 2}.fit(bundled_task("moons"));
    REQUIRE(log.warnings().size() == 1);
    CHECK(log.warnings()[0].starts_with("SVC did not converge"));
  }
}

TEST_CASE("bad input to an SVM is named") {
  const auto with = [](const Table& features) { return two_points().with_features(features); };
  CHECK_FAILS(DataError, "SimpleImputer", SVC{}.fit(with(at({1, missing_number}))));
  CHECK_FAILS(OptionError, "expected scale, auto or a number", SVC{.gamma = "large"}.fit(two_points()));
  CHECK_FAILS(OptionError, "gamma", SVC{.gamma = -1}.fit(two_points()));
  CHECK_FAILS(DataError, "C times a row's weight", SVC{.C = 1e200}.fit(two_points()));
  CHECK_FAILS(DataError, "variance is too large", SVC{}.fit(with(at({0, 1e200}))));
  CHECK_FAILS(DataError, "variance is too small", SVC{}.fit(with(at({0, 1e-200}))));
  CHECK_FAILS(DataError, "row index 1 is too large",
              SVC{.kernel = Kernel::poly, .gamma = 1}.fit(with(at({0, 1e60}))));
  CHECK_FAILS(DataError, "row index 0 is too large",
              SVC{.kernel = Kernel::poly}.fit(two_points()).predict(at({1e200})));
  CHECK_FAILS(OptionError, "expected SVC", decision_function(StandardScaler{}.fit(two_points()), at({1})));
  double next = 0;
  const Table many = drawn_table(501, 2, [&] { return next++; });
  CHECK_FAILS(DataError, "at most 500",
              SVC{}.fit({many, {.target = "x0", .problem = Problem::classification}}));
}

TEST_CASE("a damaged SVM is refused") {
  const auto model = SVC{}.fit(two_points());
  const SVC::Learned& whole = model.learned<SVC>();
  CHECK_FAILS(FileError, "kernel", reload(whole, model.signature(), "kernel", 3));
  CHECK_FAILS(FileError, "coef", reload(whole, model.signature(), "kernel", 0));
  CHECK_FAILS(FileError, "gamma", reload(whole, model.signature(), "gamma", -1));
  SVC::Learned damaged = whole;
  damaged.support.counts = Rows{2, 1};
  CHECK_FAILS(FileError, "counts", reload(damaged, model.signature()));
  damaged.support.vectors = at({1, missing_number});
  CHECK_FAILS(FileError, "finite", reload(damaged, model.signature()));
}
