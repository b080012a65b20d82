#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/decision_tree.hpp>
#include <cauce/tabular/evaluate.hpp>

#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;
using Classifier = HistGradientBoostingClassifier;
using Regressor = HistGradientBoostingRegressor;

namespace {

std::vector<double> fitted_values(const Step& step, const Task& task) {
  return to_vector(step.fit(task).outputs(task.features()));
}

/// `task` with another column in a role.
Task with_role(const Task& task, std::string Roles::* role, const std::string& name, const Column& column) {
  Roles roles = task.roles();
  roles.*role = name;
  return {task.table().with(name, column), roles};
}

}  // namespace

TEST_CASE("one whole round on few values is the exact tree of as many leaves") {
  Task task = mixed_task(250, 0, 1);
  task = task.with_features(task.features().drop({"kind"}));
  const std::vector<double> exact =
      fitted_values(DecisionTreeRegressor{.min_samples_leaf = 5, .max_leaf_nodes = 12}, task);
  const Regressor round{.learning_rate = 1, .max_iter = 1, .max_leaf_nodes = 12, .min_samples_leaf = 5};
  on_each_simd_target([&] { CHECK(largest_gap(fitted_values(round, task), exact) < 1e-9); });
}

TEST_CASE("leaves take Newton's step, shrunk by the penalty and the rate") {
  const Table table{{"x", Column::of_numbers({0, 0, 1, 1})}};
  const Regressor regressor{
      .learning_rate = 0.5, .max_iter = 1, .min_samples_leaf = 1, .l2_regularization = 2};
  CHECK(largest_gap(fitted_values(regressor, regression(table, Column::of_numbers({0, 0, 8, 8}))),
                    {3, 3, 5, 5}) < 1e-12);

  // Each leaf has gradient 1 and hessian 1/2, so its score moves by 2 times the rate.
  const double p = 1 / (1 + std::exp(-0.2));
  const Task binary = classification(table, Column::of_integers({0, 0, 1, 1}));
  on_each_simd_target([&] {
    const std::vector<double> found = fitted_values(Classifier{.max_iter = 1, .min_samples_leaf = 1}, binary);
    CHECK(largest_gap(found, {p, p, 1 - p, 1 - p, 1 - p, 1 - p, p, p}) < 1e-12);
  });

  // Of three classes, a row's own moves by 3 times the rate, and the others by -1.5 times.
  const Task three = classification({{"x", Column::of_numbers({0, 1, 2})}}, Column::of_integers({0, 1, 2}));
  const double own = 1 / (1 + 2 * std::exp(-0.45));
  const double other = (1 - own) / 2;
  on_each_simd_target([&] {
    const std::vector<double> found = fitted_values(Classifier{.max_iter = 1, .min_samples_leaf = 1}, three);
    CHECK(largest_gap(found, {own, other, other, other, own, other, other, other, own}) < 1e-12);
  });
}

TEST_CASE("whole weights equal repeated rows when leaves may have one row") {
  const Task task = mixed_task(600, 0, 2);
  Rows repeated;
  for (std::size_t row = 0; row < task.rows(); ++row) repeated.insert(repeated.end(), 1 + row % 3, row);
  const Task copies = task.take(repeated).with_features(task.features().drop({"kind"}).take(repeated));
  const Task counted = weighted(task.with_features(task.features().drop({"kind"})),
                                numbers(task.rows(), [](std::size_t row) { return 1 + row % 3; }));
  const Regressor step{.max_iter = 10, .max_leaf_nodes = 8, .min_samples_leaf = 1, .l2_regularization = 3};
  CHECK(largest_gap(step.fit(copies).outputs(task.features()), fitted_values(step, counted)) < 1e-9);
  CHECK(step.fit(counted)->trees()[0].nodes[0].weight == repeated.size());
}

TEST_CASE("balanced classes start from even odds") {
  const Task task =
      classification({{"x", Column::of_numbers({1, 1, 1, 1})}}, Column::of_integers({0, 0, 0, 1}));
  CHECK(fitted_values(Classifier{}, task)[0] == doctest::Approx(0.75));
  CHECK(fitted_values(Classifier{.class_weight = "balanced"}, task)[0] == doctest::Approx(0.5));
}

TEST_CASE("the stages are the models of fewer rounds") {
  const Task task = mixed_task(400, 3, 3);
  const Step step = Classifier{.max_iter = 4, .max_features = 0.5, .subsample = 0.7};
  std::size_t seen = 0;
  staged_outputs(step.fit(task), task.features(), [&](std::size_t round, const Array<double>& outputs) {
    CHECK(round == ++seen);
    CHECK(to_vector(outputs) == fitted_values(step.with("max_iter", round), task));
  });
  CHECK(seen == 4);
}

TEST_CASE("subsampling draws rows and columns, and still learns") {
  const Task train = mixed_task(4000, 0, 4);
  const auto sampled = Regressor{.max_features = 0.2, .subsample = 0.5}.fit(train);
  CHECK(sampled->trees()[0].nodes[0].rows == doctest::Approx(2000).epsilon(0.06));
  CHECK(std::ranges::any_of(sampled->trees().first(10),
                            [](const Tree& tree) { return tree.nodes[0].column != 0; }));
  CHECK(evaluate(sampled, mixed_task(2000, 0, 5))["rmse"] < 0.56);  // The noise alone gives 0.5.
}

TEST_CASE("the quantile loss covers its share of new rows") {
  const Task train = mixed_task(8000, 0, 6);
  const Task test = mixed_task(4000, 0, 7);
  const Array<double> truth = test.target().numbers();
  for (const double quantile : {0.1, 0.5, 0.9}) {
    const Regressor step{.loss = BoostingLoss::quantile, .quantile = quantile, .max_leaf_nodes = 8};
    const Array<double> predicted = step.fit(train).outputs(test.features());
    double below = 0;
    for (std::size_t row = 0; row < test.rows(); ++row) below += truth[row] <= predicted[row] ? 1 : 0;
    CHECK(std::abs(below / 4000 - quantile) < 0.025);
  }
  const Task outlier = regression({{"x", Column::of_numbers({1, 1, 1})}}, Column::of_numbers({1, 2, 900}));
  CHECK(fitted_values(Regressor{.loss = BoostingLoss::absolute_error}, outlier)[0] == 2);
  CHECK_FAILS(OptionError, "set loss to quantile", Regressor{.quantile = 0.9}.fit(outlier));
}

TEST_CASE("a monotonic constraint holds whatever the other cells are") {
  const Task numeric = mixed_task(1500, 0, 8);
  const Task binary = mixed_task(1500, 2, 8);
  const Task first_is_positive{binary.table(), {.target = "y", .positive = "0"}};
  const auto check = [](const Step& step, const Task& task, int direction, std::size_t output) {
    const Model model = step.with("monotonic_cst", "holed:" + std::to_string(direction)).fit(task);
    const Column sweep = numbers(200, [](std::size_t i) { return i / 50.0 - 2; });
    for (std::size_t row = 0; row < 20; ++row) {
      const Table table = task.features().take(Rows(200, row)).with("holed", sweep);
      std::vector<double> outputs = to_vector(model.outputs(table).slice(200 * output, 200));
      if (direction < 0) std::ranges::reverse(outputs);
      CHECK(std::ranges::is_sorted(outputs));
      CHECK(outputs.front() < outputs.back());
    }
  };
  for (const int direction : {1, -1}) {
    check(Regressor{.max_iter = 30}, numeric, direction, 0);
    check(Regressor{.loss = BoostingLoss::quantile, .quantile = 0.8, .max_iter = 30}, numeric, direction, 0);
    check(Classifier{.max_iter = 30}, binary, direction, 1);
    check(Classifier{.max_iter = 30}, first_is_positive, direction, 0);
  }
  CHECK_FAILS(OptionError, "did you mean 'holed'", Regressor{.monotonic_cst = {"holes:1"}}.fit(numeric));
  CHECK_FAILS(OptionError, "have no order", Regressor{.monotonic_cst = {"kind:1"}}.fit(numeric));
  CHECK_FAILS(OptionError, "expected column:1", Regressor{.monotonic_cst = {"holed"}}.fit(numeric));
  CHECK_FAILS(OptionError, "needs two classes",
              Classifier{.monotonic_cst = {"holed:1"}}.fit(mixed_task(99, 3, 8)));
}

TEST_CASE("early stopping keeps the round of the lowest held-out loss") {
  const auto model =
      Classifier{.learning_rate = 0.5, .early_stopping = EarlyStopping::on}.fit(mixed_task(1000, 3, 9));
  const Array<double>& losses = model->validation_loss;
  CHECK(model->rounds() == std::ranges::min_element(losses) - losses.begin());
  CHECK(losses.size() == model->rounds() + 11);
  CHECK(model->trees()[0].nodes[0].rows == 900);
  CHECK(Regressor{.max_iter = 1}.fit(mixed_task(10'000, 0, 9))->validation_loss.empty());
  CHECK(Regressor{.max_iter = 1}.fit(mixed_task(10'001, 0, 9))->validation_loss.size() == 2);
}

TEST_CASE("the held-out rows are whole groups, or the latest") {
  // The target can be learned only by having seen a row of the same group.
  const Column group = numbers(2000, [](std::size_t row) { return row / 40; });
  const Task task = regression({{"x", group}}, numbers(2000, [](std::size_t row) { return row / 40 % 2; }));
  const Regressor step{.early_stopping = EarlyStopping::on};
  const auto best_share = [&](const Step& any, const Task& with_roles) {
    const Model model = any.fit(with_roles);
    const Array<double>& losses = model.learned<Regressor>().validation_loss;
    return std::ranges::min(losses) / losses[0];
  };
  const Task grouped = with_role(task, &Roles::group, "g", group);
  CHECK(best_share(step, task) < 0.01);
  CHECK(best_share(step, grouped) > 0.5);

  const Task timed = with_role(regression({{"x", group}}, group), &Roles::time, "t", group);
  CHECK(step.fit(timed)->baseline[0] == doctest::Approx(22));  // The mean of the first 45 of 50 times.

  const Task both = with_role(grouped, &Roles::time, "t", group);
  CHECK_FAILS(OptionError, "Set validation_by", step.fit(both));
  CHECK(best_share(Step{step}.with("validation_by", "group"), both) == best_share(step, grouped));
}

TEST_CASE("shards and dropped histograms change no bit") {
  const Task task =
      weighted(mixed_task(40'000, 0, 10), numbers(40'000, [](std::size_t row) { return 0.3 + row % 5; }));
  const auto trees_on = [&](std::size_t threads) {
    const ThreadLimit limit{threads};
    return to_vector(
        Regressor{.loss = BoostingLoss::absolute_error, .max_iter = 3, .subsample = 0.8}.fit(task)->trees());
  };
  CHECK(trees_on(1) == trees_on(3));

  // So many columns make each histogram large enough that few are kept.
  const Task narrow = mixed_task(1000, 0, 11);
  std::vector<NamedColumn> columns = to_vector(narrow.features().columns());
  const Column constant = numbers(1000, [](auto) { return 1; });
  while (columns.size() < 2000) columns.push_back({std::to_string(columns.size()), constant});
  const Regressor bushy{.max_iter = 1, .max_leaf_nodes = {}, .min_samples_leaf = 2};
  CHECK(bushy.fit(narrow.with_features(Table{columns}))->trees()[0] == bushy.fit(narrow)->trees()[0]);
}

TEST_CASE("on many rows, gradients are packed unless that would lose the typical row") {
  const std::size_t rows = 40'000;
  const Column x = numbers(rows, [](std::size_t row) { return row < 20 ? 9 : row % 4; });
  const Regressor round{.learning_rate = 1, .max_iter = 1, .early_stopping = EarlyStopping::off};
  const auto gap_with = [&](double outlier) {
    const Column target =
        numbers(rows, [=](std::size_t row) { return row < 20 ? outlier : std::sqrt(row % 4); });
    return largest_gap(fitted_values(round, regression({{"x", x}}, target)), to_vector(target.numbers()));
  };
  on_each_simd_target([&] {
    CHECK(gap_with(2) < 0x1p-15);
    CHECK(gap_with(1e5) < 1e-6);
  });
}
