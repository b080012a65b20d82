#include <cauce/core/declarations.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/forest.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/scalers.hpp>

#include <bit>
#include <numeric>

#include "raw_rows.hpp"

using namespace cauce;
using namespace cauce::testing;
using doctest::Approx;

namespace {

/// y = a + 10 b
Model plane() {
  const Table table{{"a", Column::of_numbers({0, 1, 0, 2})},
                    {"b", Column::of_numbers({0, 0, 1, 3})},
                    {"y", Column::of_numbers({0, 1, 10, 32})}};
  return LinearRegression{}.fit({table, {.target = "y", .problem = Problem::regression}});
}

Model risk_model(Unknown handle_unknown = Unknown::warn, std::size_t classes = 2) {
  const ColumnTransformer prepare{
      {"num", {"uso", "importe"}, Pipeline{SimpleImputer{.add_indicator = true}, StandardScaler{}}},
      {"cat", {"canal", "code"}, OneHotEncoder{.handle_unknown = handle_unknown}}};
  return Pipeline{prepare, LogisticRegression{}}.fit(raw_task(300, classes, 1));
}

constexpr std::int64_t known_code = (std::int64_t{1} << 53) + 1;

/// A tree's mean value when only the columns in `known` are those of the row.
double value_knowing(const Tree& tree, std::size_t at, const Table& row, unsigned known, std::size_t output) {
  const TreeNode& node = tree.nodes[at];
  if (node.is_leaf()) return tree.values_of(at)[output];
  const auto below = [&](std::size_t child) { return value_knowing(tree, child, row, known, output); };
  if ((known >> node.column & 1) == 0) {
    const double left = tree.nodes[node.left].weight;
    const double right = tree.nodes[node.left + 1].weight;
    return (left * below(node.left) + right * below(node.left + 1)) / (left + right);
  }
  const Column& column = row[node.column];
  const bool goes_left = column.is_missing(0) ? node.missing_left
                         : node.level_set < 0
                             ? column.numbers()[0] <= node.threshold
                             : std::ranges::count(tree.level_sets[node.level_set], column.codes()[0]) > 0;
  return below(node.left + (goes_left ? 0 : 1));
}

/// Shapley's formula, over every subset of the columns.
std::vector<double> shapley_values(std::span<const Tree> trees, const Table& row, std::size_t output) {
  const std::size_t count = row.columns().size();
  std::vector<double> worth(1U << count);
  for (unsigned known = 0; known < worth.size(); ++known) {
    for (const Tree& tree : trees) worth[known] += value_knowing(tree, 0, row, known, output) / trees.size();
  }
  std::vector<double> values(count);
  for (std::size_t column = 0; column < count; ++column) {
    for (unsigned known = 0; known < worth.size(); ++known) {
      if ((known >> column & 1) != 0) continue;
      const int size = std::popcount(known);
      values[column] += std::tgamma(size + 1) * std::tgamma(count - size) / std::tgamma(count + 1) *
                        (worth[known | 1U << column] - worth[known]);
    }
  }
  return values;
}

double sum_of(const Explanation& explanation) {
  const Array<double> parts = explanation.contributions["contribution"].numbers();
  return std::accumulate(parts.begin(), parts.end(), explanation.baseline);
}

}  // namespace

TEST_CASE("fields go by name, slot or JSON, in any order") {
  Predictor predictor = plane().predictor();
  CHECK(predictor.set("b", 2).set("a", 1.0).set("unread", "x").value() == Approx(21));
  CHECK(predictor.set(predictor.slot("b"), "2").set(predictor.slot("a"), true).value() == Approx(21));
  CHECK(predictor.set_json(R"({"b": 2, "more": {"a": [7, {"b": 5}]}, "a": 1e0})").value() == Approx(21));
  CHECK_FAILS(DataError, "no field 'aa'", predictor.slot("aa"));
  CHECK_FAILS(DataError, "no slot 2", predictor.set(Predictor::Slot{2}, 1));
  CHECK_FAILS(OptionError, "is a regressor", predictor.set("a", 1).set("b", 2).label());
}

TEST_CASE("nothing carries over from an answer or an error") {
  Predictor predictor = plane().predictor();
  predictor.set("a", 1).set("b", 2).predict();
  CHECK_FAILS(DataError, "lacks the fields 'a', 'b'", predictor.predict());
  CHECK_FAILS(DataError, "lacks the field 'a'", predictor.set("b", 2).set("b", 3).predict());
  CHECK_FAILS(DataError, "lacks the field 'b'", predictor.set("a", 2).predict());
  CHECK_FAILS(DataError, "field 'b' has the text 'two'; expected a finite",
              predictor.set("a", 1).set("b", "two"));
  CHECK_FAILS(DataError, "lacks the field 'a'", predictor.set("b", 2).predict());
  CHECK_FAILS(DataError, "not JSON", predictor.set_json(R"({"a": 1, "b": })"));
  CHECK_FAILS(DataError, "lacks the field 'a'", predictor.set("b", 2).predict());
  CHECK_FAILS(DataError, "lacks the field 'a'", predictor.set("a", 1).set_json(R"({"b": 2})").predict());
}

TEST_CASE("a bad value is refused with its field") {
  Predictor predictor = plane().predictor();
  CHECK_FAILS(DataError, "field 'a' has the value inf", predictor.set("a", INFINITY));
  CHECK_FAILS(DataError, "field 'a' has the text 'nan'", predictor.set("a", "nan"));
  CHECK_FAILS(DataError, "'a' is missing, which LinearRegression",
              predictor.set("a", std::nullopt).set("b", 1).predict());
  CHECK_FAILS(DataError, "too large to compute with", predictor.set("a", 1).set("b", 1e308).predict());
  CHECK_FAILS(DataError, "field 'a' holds a list", predictor.set_json(R"({"a": [1], "b": 2})"));
  CHECK_FAILS(DataError, "overflow", predictor.set_json(R"({"a": 1e999, "b": 2})"));
  for (const auto* text : {"[1, 2]", "3", "", R"({"a": 1, "b": 2} x)"})
    CHECK_FAILS(DataError, "JSON", predictor.set_json(text));
  CHECK_FAILS(DataError, "JSON", predictor.set_json("{\"x\": " + std::string(100'000, '[')));
  CHECK_FAILS(DataError, "field 'canal' has the value 1.5; expected a text",
              risk_model().predictor().set("canal", 1.5));
  CHECK_FAILS(OptionError, "gives the category column 'canal'",
              SimpleImputer{}.fit(Task{raw_task(9, 2, 1).features().select({"canal"})}).predictor());
}

TEST_CASE("a time comes as text or as a time point") {
  using namespace std::chrono;
  const Task task{{{"at", Column::of_timestamps(std::vector<std::int64_t>{0})}}};
  Predictor predictor = DateParts{.extract = {"days"}}.fit(task).predictor();
  const std::size_t before = allocation_count();
  const double parsed = predictor.set("at", "1970-01-11T14:00:00.000+02:00").predict().outputs()[0];
  CHECK(allocation_count() == before);
  CHECK(parsed == 10.5);
  CHECK(predictor.set("at", sys_days{1970y / 2 / 1}).predict().outputs()[0] == 31);
  CHECK_FAILS(DataError, "expected a time such as", predictor.set("at", "03/04/2025"));
  CHECK_FAILS(DataError, "expected a time such as", predictor.set("at", 1700000000));
}

TEST_CASE("novelties are counted by field, for the rows that are answered") {
  Predictor predictor = risk_model().predictor();
  predictor.set("uso", 0.5).set("importe", 3).set("canal", "web").set("code", known_code).predict();
  predictor.set("uso", std::nullopt).set("importe", 3).set("canal", "fax").set("code", known_code).predict();
  predictor.set_json(R"({"uso": null, "importe": 3, "canal": "fax", "code": 7})").predict();
  CHECK_THROWS(predictor.set("canal", "fax").predict());
  Novelties counts = predictor.novelties();
  counts += predictor.novelties();
  CHECK(counts.rows == 6);
  std::string shown;
  for (const auto& field : counts.fields)
    shown += field.name + ' ' + std::to_string(field.new_levels) + ' ' + std::to_string(field.missing) + ';';
  CHECK(shown == "uso 0 4;importe 0 0;code 2 0;canal 4 0;");

  Predictor strict = risk_model(Unknown::error).predictor();
  CHECK_FAILS(DataError, "column 'canal' has 'fax'",
              strict.set("uso", 0.5).set("importe", 3).set("canal", "fax").set("code", known_code).predict());
}

TEST_CASE("numbers beyond those of training are counted") {
  Predictor predictor = plane().predictor();
  for (const double a : {-0.1, 0.0, 2.0, 2.1}) predictor.set("a", a).set("b", 3).predict();
  CHECK(predictor.novelties().fields[0].out_of_range == 2);
  CHECK(predictor.novelties().fields[1].out_of_range == 0);
}

TEST_CASE("a level may differ by case or space, as in a table") {
  const Table rows =
      raw_task(5, 2, 2).features().with("canal", Column::of_texts({" WEB", "Shop ", "MISSING", "wEbs", ""}));
  CHECK(check_rows(risk_model(), rows) == 0);
  const Pipeline filled{{"fill", {"canal"}, SimpleImputer{.strategy = Impute::constant}}, OneHotEncoder{}};
  CHECK(check_rows(filled.fit(raw_task(100, 2, 1)), rows) == 0);
  Predictor predictor = risk_model().predictor();
  predictor.set_row(rows, 0).predict();
  CHECK(predictor.novelties().fields[3].new_levels == 0);
}

TEST_CASE("a row must keep what training declared") {
  const Task task = raw_task(100, 2, 1).with_declarations(
      {{.name = "uso", .min = 0, .max = 1},
       {.name = "importe", .may_be_missing = false},
       {.name = "code", .type = ColumnType::integer},
       {.name = "canal", .categories = {"web", "shop", "phone", "fax"}}});
  const Model model = DecisionTreeClassifier{}.fit(task);
  CHECK(check_rows(model, task.features()) == 0);
  Predictor predictor = model.predictor();
  const auto with = [&](const char* name, const FieldValue& value) {
    predictor.set_row(task.features(), 0).set(name, value).predict();
  };
  CHECK_FAILS(DataError, "declared at most 1", with("uso", 1.5));
  CHECK_FAILS(DataError, "declared at least 0", with("uso", -1));
  CHECK_FAILS(DataError, "declared never missing", with("importe", std::nullopt));
  CHECK_FAILS(DataError, "declared whole", with("code", 0.5));
  CHECK_FAILS(DataError, "declared one of", with("canal", "post"));
  CHECK_NOTHROW(with("canal", "Fax"));
}

TEST_CASE("a linear model's contributions are its terms") {
  const Explanation terms = plane().predictor().set("a", 3).set("b", 2).explain();
  CHECK(largest_gap(terms.contributions["contribution"].numbers(), {3, 20}) < 1e-6);
  CHECK(terms.total == Approx(23));

  const Table rows = raw_task(30, 2, 2, true).features();
  Predictor predictor = risk_model().predictor();
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (const auto* label : {"0", "1"}) {
      const Explanation explanation = predictor.set_row(rows, row).explain(label);
      CHECK(explanation.contributions["column"] == Column::of_texts({"uso", "importe", "code", "canal"}));
      CHECK(explanation.is_score);
      CHECK(1 / (1 + std::exp(-sum_of(explanation))) ==
            Approx(predictor.set_row(rows, row).probability(label)).epsilon(1e-12));
    }
  }
}

TEST_CASE("a feature made from several fields is listed by itself") {
  const Task task = raw_task(100, 0, 1);
  const Pipeline pipeline{
      {"fill", {"uso", "importe"}, SimpleImputer{}}, PolynomialFeatures{.include_bias = false}, Ridge{}};
  Predictor predictor = pipeline.fit(task).predictor();
  const Explanation explanation = predictor.set_row(task.features(), 0).explain();
  CHECK(explanation.contributions["column"] == Column::of_texts({"uso", "importe", "uso importe"}));
  CHECK(sum_of(explanation) == Approx(predictor.set_row(task.features(), 0).value()).epsilon(1e-12));
  CHECK_FAILS(OptionError, "can be explained",
              builtin_steps().step("DummyRegressor").fit(task).predictor().explain());
}

TEST_CASE("a forest's contributions are the Shapley values") {
  const Names columns{"uso", "importe", "code", "canal", "town"};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Task task = raw_task(150, 3, seed);
    const auto forest = RandomForestClassifier{.n_estimators = 3, .seed = seed}.fit(
        task.with_features(task.features().select(columns)));
    const Table rows = forest.checked(raw_task(5, 3, seed + 10, true).features());
    Predictor predictor = forest.predictor();
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const Explanation explanation = predictor.set_row(rows, row).explain("1");
      CHECK(largest_gap(explanation.contributions["contribution"].numbers(),
                        shapley_values(forest->trees(), rows.slice(row, 1), 1)) < 1e-13);
      CHECK(std::abs(sum_of(explanation) - predictor.set_row(rows, row).probability("1")) < 1e-13);
    }
  }
}

TEST_CASE("boosting's contributions add up to each class's score") {
  const Task task = raw_task(300, 3, 1);
  Predictor predictor = HistGradientBoostingClassifier{.max_iter = 10}.fit(task).predictor();
  for (std::size_t row = 0; row < 10; ++row) {
    const auto odds = [&](const char* label) {
      return std::exp(sum_of(predictor.set_row(task.features(), row).explain(label)));
    };
    CHECK(odds("2") / (odds("0") + odds("1") + odds("2")) ==
          Approx(predictor.set_row(task.features(), row).probability("2")).epsilon(1e-12));
  }
}

TEST_CASE("contributions keep their digits in a tree that is 150 columns deep") {
  constexpr std::size_t depth = 150;
  std::vector<NamedColumn> columns;
  std::vector<double> target(depth + 1);
  std::iota(target.begin(), target.end(), 0.5);
  for (std::size_t i = 0; i < depth; ++i) {
    std::vector<double> cells(depth + 1);
    cells[i] = 1;
    columns.push_back({std::to_string(i), Column::of_numbers(cells)});
  }
  const Table rows{columns};
  const auto tree =
      DecisionTreeRegressor{}.fit({rows.with("y", Column::of_numbers(target)), {.target = "y"}});
  REQUIRE(tree->depth() == depth);
  for (const std::size_t row : {0, 75, 150})
    CHECK(std::abs(sum_of(tree.predictor().set_row(rows, row).explain()) - target[row]) < 1e-10);
}
