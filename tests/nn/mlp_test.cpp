#include <cauce/core/conformance.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/nn/steps.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/imputer.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "steps/holdout.hpp"
#include "steps/perceptron.hpp"
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Column generated(std::size_t rows, const std::function<double(std::size_t)>& cell) {
  std::vector<double> cells(rows);
  for (std::size_t row = 0; row < rows; ++row) cells[row] = cell(row);
  return Column::of_numbers(std::move(cells));
}

Task mixed_task(Kind kind, std::size_t rows = 300) {
  return conformance_task(DenseNetwork::step_traits(kind), rows);
}

/// The largest gap between the perceptron's gradients and central differences of its loss.
double gradient_gap(const Task& task, bool has_classes, const PerceptronShape& architecture) {
  const Encoding encoding = Encoding::of(task, has_classes, 2, 3);
  const Array<double> weights = generated(task.rows(), [](std::size_t row) { return 1 + row % 3; }).numbers();
  const Array<float> rows = encoding.rows_of(task, weights);
  Perceptron perceptron{encoding, architecture, Random{1}};
  const auto loss = [&] {
    Random same_dropout{2};
    return perceptron.forward(rows, &same_dropout).mean;
  };
  loss();
  perceptron.backward();
  double gap = 0;
  for (ParameterBlock* block : {&perceptron.penalized(), &perceptron.unpenalized()}) {
    for (std::size_t i = 0; i < block->values.size(); ++i) {
      constexpr float step = 5e-4F;
      const float value = block->values[i];
      block->values[i] = value + step;
      const double above = loss();
      block->values[i] = value - step;
      gap = std::max(gap, std::abs((above - loss()) / (2 * step) - block->gradients[i]));
      block->values[i] = value;
    }
  }
  return gap;
}

}  // namespace

TEST_CASE("the networks conform") {
  for (const char* name : {"MLPClassifier", "MLPRegressor", "MLPTransformer"}) {
    const Step plain = nn_steps().step(name).with("max_iter", 3);
    CHECK(check_conformance(plain, nn_steps()) == Names{});
    const Step full = plain.with("hidden_layer_sizes", "21,7").with("dropout", 0.2).with("batch_norm", true);
    CHECK(check_conformance(full.with("solver", "sgd"), nn_steps()) == Names{});
  }
}

TEST_CASE("layers wide enough to use threads give the same bits on any number") {
  const Task task = mixed_task(Kind::classifier, 1000);
  const auto fitted_with = [&](std::size_t threads) {
    const ThreadLimit limit{threads};
    const MLPClassifier wide{.hidden_layer_sizes = {400, 400}, .batch_size = 100, .max_iter = 1};
    return wide.fit(task).predict_proba(task.features());
  };
  CHECK(fitted_with(1) == fitted_with(3));
}

TEST_CASE("the hand-written gradients are those of the loss") {
  const Task three = mixed_task(Kind::classifier, 23);
  const Task two{three.table().with("target", generated(23, [](std::size_t row) { return row % 2; })),
                 three.roles()};
  on_each_simd_target([&] {
    CHECK(gradient_gap(three, true, {{19, 5}, Activation::tanh, 0.3, true}) < 2e-3);
    CHECK(gradient_gap(two, true, {{17}, Activation::logistic, 0, false}) < 2e-3);
    CHECK(gradient_gap(three, true, {{}, Activation::identity, 0, false}) < 2e-3);
    CHECK(gradient_gap(mixed_task(Kind::regressor, 23), false, {{3}, Activation::relu, 0.2, false}) < 2e-3);
  });
}

TEST_CASE("the fitted network, with batch norm folded in, gives the loss that training saw") {
  const Task task = mixed_task(Kind::classifier);
  const auto model = MLPClassifier{.max_iter = 20, .dropout = 0.1, .batch_norm = true, .seed = 3}.fit(task);
  const Task held = task.take(hold_out(task, 0.1, SplitBy::roles, 3, "").test);
  CHECK(evaluate(model, held)["log_loss"] ==
        doctest::Approx(std::ranges::min(model.statistics()["validation_loss"].numbers())).epsilon(1e-5));
}

TEST_CASE("the defaults learn the raw penguins, and the file opens without the nn module") {
  const auto [train, test] =
      train_test_split({read_csv(source_path("datasets/penguins.csv")), {.target = "species"}});
  const Model model = Pipeline{SimpleImputer{.strategy = Impute::most_frequent}, MLPClassifier{}}.fit(train);
  CHECK(evaluate(model, test)["accuracy"] > 0.96);
  CHECK(evaluate(model, test)["log_loss"] < 0.15);

  const ScratchFolder folder;
  model.save(folder / "model.cauce");
  CHECK(load_model(folder / "model.cauce").predict_proba(test.features()) ==
        model.predict_proba(test.features()));
}

TEST_CASE("the regressor learns a curve whatever the units") {
  const Column x = generated(600, [](std::size_t row) { return 1e9 + row; });
  const Column y = generated(600, [](std::size_t row) { return 5e6 + 1e4 * std::pow(row / 300.0 - 1, 2); });
  const auto [train, test] = train_test_split({{{"x", x}, {"y", y}}, {.target = "y"}});
  CHECK(evaluate(MLPRegressor{}.fit(train), test)["r2"] > 0.99);
}

TEST_CASE("weights and class weights move the probabilities to the weighted shares") {
  const Table table{{"x", generated(400, [](std::size_t) { return 1; })},
                    {"y", generated(400, [](std::size_t row) { return row % 2; })},
                    {"w", generated(400, [](std::size_t row) { return row % 2 == 1 ? 3e40 : 1e40; })}};
  const auto share = [&](const Model& model) { return model.predict_proba(table)["1"].numbers()[0]; };
  CHECK(std::abs(share(MLPClassifier{}.fit({table, {.target = "y", .weight = "w"}})) - 0.75) < 0.02);
  CHECK(std::abs(share(MLPClassifier{.class_weight = "0:3"}.fit({table.drop({"w"}), {.target = "y"}})) -
                 0.25) < 0.02);
}

TEST_CASE("embeddings learn many levels, and a new level gets the zero vector") {
  std::vector<std::string> levels;
  std::vector<Code> codes;
  levels.reserve(300);
  codes.reserve(3000);
  for (int level = 0; level < 300; ++level) levels.push_back(std::to_string(level));
  for (int row = 0; row < 3000; ++row) codes.push_back(row % 300);
  const Column y = generated(3000, [](std::size_t row) { return row % 3; });
  for (const Column& column :
       {Column::of_codes(codes, Dictionary{levels}), Column::of_one_hot(codes, Dictionary{levels})}) {
    const Task task{{{"shop", column}, {"y", y}}, {.target = "y"}};
    const auto model = MLPClassifier{.max_iter = 30}.fit(task);
    CHECK(model->weights().embeddings.size() == 1);
    CHECK(evaluate(model, task)["accuracy"] == 1);
    if (column.type() == ColumnType::one_hot) continue;
    const Table unseen = model.predict_proba({{"shop", Column::of_texts({"new", "newer"})}});
    CHECK(unseen.slice(0, 1) == unseen.slice(1, 1));
  }
}

TEST_CASE("the held-out rows respect the roles") {
  const Table table{{"x", generated(200, [](std::size_t row) { return row; })},
                    {"key", generated(200, [](std::size_t row) { return row - row % 10; })},
                    {"y", generated(200, [](std::size_t row) { return row % 2; })}};
  const Fold by_group = hold_out({table, {.target = "y", .group = "key"}}, 0.1, SplitBy::roles, 0, "");
  std::set<std::size_t> groups;
  for (const std::size_t row : by_group.test) groups.insert(row / 10);
  CHECK(by_group.test.size() == 10 * groups.size());
  CHECK(std::ranges::min(
            hold_out({table, {.target = "y", .time = "key"}}, 0.1, SplitBy::roles, 0, "").test) == 180);

  const Task both{table, {.target = "y", .group = "key", .time = "key"}};
  CHECK_FAILS(OptionError, "validation_by", MLPClassifier{}.fit(both));
  CHECK_NOTHROW(MLPClassifier{.max_iter = 1, .validation_by = SplitBy::time}.fit(both));
}

TEST_CASE("a table too small to split trains on all its rows, with a warning") {
  WarningLog log;
  const ObserverScope scope{log};
  const Task task{{{"x", Column::of_numbers({0, 1, 2, 3})}, {"y", Column::of_integers({0, 0, 1, 1})}},
                  {.target = "y"}};
  CHECK(MLPClassifier{}.fit(task).predict(task.features()) == task.target());
  REQUIRE(log.warnings().size() == 1);
  CHECK(log.warnings()[0].starts_with("MLPClassifier trains on all rows"));
}

TEST_CASE("a network gives a layer's output, with the ids") {
  const Task plain = mixed_task(Kind::classifier);
  const Task task{plain.table().with("id", generated(300, [](std::size_t row) { return row; })),
                  {.target = "target", .ids = {"id"}}};
  const Model model = Pipeline{MLPClassifier{.hidden_layer_sizes = {5, 2}, .max_iter = 2}}.fit(task);
  CHECK(embed(model, task.table()).names() == Names{"id", "embedding_0", "embedding_1"});
  CHECK(embed(model, task.table(), 1) == embed(model, task));
  CHECK(embed(model, task.table(), 0).columns().size() == 6);
  CHECK_FAILS(OptionError, "from 0 to 2", embed(model, task.table(), 3));

  const Model stacked = Pipeline{MLPTransformer{.hidden_layer_sizes = {8}}, MLPClassifier{}}.fit(task);
  CHECK(stacked.parts()[1].model.input_schema().size() == 8);
}

TEST_CASE("bad options and values are refused by name") {
  const Task task = mixed_task(Kind::regressor);
  CHECK_FAILS(OptionError, "hidden_layer_sizes", MLPRegressor{.hidden_layer_sizes = {0}}.fit(task));
  CHECK_FAILS(OptionError, "the limit is", MLPRegressor{.hidden_layer_sizes = {100'000, 100'000}}.fit(task));
  CHECK_FAILS(OptionError, "batch_size", MLPRegressor{.batch_size = 1, .batch_norm = true}.fit(task));
  CHECK_FAILS(DataError, "learning rate",
              MLPRegressor{.solver = MLPSolver::sgd, .learning_rate_init = 1e6}.fit(task));
  const Table huge = task.features().slice(0, 1).with("skewed", Column::of_numbers({1e300}));
  CHECK_FAILS(DataError, "'skewed' has 1e+300", MLPRegressor{.max_iter = 1}.fit(task).predict(huge));
}
