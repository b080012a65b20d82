// Edge cases. tests/peers compares the ordinary ones with scikit-learn.
#include <cauce/core/conformance.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/distributions.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/reduction.hpp>
#include <cauce/tabular/scalers.hpp>

#include <cmath>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Table numbers(std::vector<double> cells) { return {{"x", Column::of_numbers(std::move(cells))}}; }
Table texts(const std::vector<std::optional<std::string>>& cells) { return {{"x", Column::of_texts(cells)}}; }
std::vector<double> cells_of(const Table& table) { return to_vector(to_row_major<double>(table)); }
std::vector<double> output_of(const Step& step, const Task& task) {
  return cells_of(step.fit_transform(task).output.features());
}

Table with_copy(const Table& table) { return table.with("copy", table[0]); }

}  // namespace

TEST_CASE("an imputer keeps a column that has no value, and says so") {
  WarningLog log;
  const ObserverScope scope{log};
  const Model imputer =
      SimpleImputer{}.fit(numbers({1, 3}).with("b", Column::of_missing(ColumnType::number, 2)));
  CHECK(cells_of(imputer.transform(
            numbers({missing_number, 5}).with("b", Column::of_numbers({missing_number, 7})))) ==
        std::vector<double>{2, 0, 5, 7});
  CHECK(log.warnings().at(0).find("'b'") != std::string::npos);
  CHECK_FAILS(OptionError, "'x' holds numbers",
              SimpleImputer{Impute::constant, "none given"}.fit(numbers({1})));
}

TEST_CASE("scaling treats rounding as constant, and loses nothing to an offset or a magnitude") {
  std::vector<double> almost(1000, 0.3);
  for (std::size_t row = 0; row < almost.size(); row += 2) almost[row] = 0.1 + 0.2;
  CHECK(largest_gap(output_of(StandardScaler{}, numbers(almost)), std::vector<double>(1000)) < 1e-12);
  CHECK(cells_of(StandardScaler{}.fit(numbers(std::vector(1000, 0.1))).transform(numbers({1.1}))) ==
        std::vector{1.0});

  const std::vector expected{-std::sqrt(1.5), 0.0, std::sqrt(1.5)};
  for (const std::vector<double>& cells :
       {std::vector{1e9 + 1, 1e9 + 2, 1e9 + 3}, {-1e300, 0, 1e300}, {1e-300, 2e-300, 3e-300}}) {
    CHECK(largest_gap(output_of(StandardScaler{}, numbers(cells)), expected) < 1e-12);
  }
}

TEST_CASE("one-hot gives zeros for a new level and reports it, or refuses it") {
  WarningLog log;
  const ObserverScope scope{log};
  CHECK(cells_of(OneHotEncoder{}.fit(texts({"red", "blue"})).transform(texts({"green", "red"}))) ==
        std::vector<double>{0, 0, 0, 1});
  CHECK(log.warnings().at(0).find("'green'") != std::string::npos);
  CHECK_FAILS(DataError, "column 'x' has 'green'",
              OneHotEncoder{Unknown::error}.fit(texts({"red"})).transform(texts({"green"})));
}

TEST_CASE("a level that only held-out rows have is not learned") {
  const Task task{texts({"b", "held out", "a"})};
  CHECK(OneHotEncoder{}.fit(task.take(Rows{0, 2})).output_schema().feature_names() == Names{"x_a", "x_b"});
}

TEST_CASE("ordinal encoding follows a given order") {
  const OrdinalEncoder encoder{.order = {"low", "mid", "high"}};
  CHECK(output_of(encoder, texts({"high", "low"})) == std::vector<double>{2, 0});
  CHECK_FAILS(DataError, "'top'", encoder.fit(texts({"top"})));
}

TEST_CASE("in training, a target encoder shows no row its own label, its group's, or a later one") {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> pairs;
  std::vector<std::int64_t> labels;
  for (int row = 0; row < 100; ++row) {
    ids.push_back(row);
    pairs.push_back(row / 2);
    labels.push_back(row / 2 % 2);
  }
  const Table table{{"y", Column::of_integers(labels)}, {"pair", Column::of_integers(pairs)}};
  CHECK(output_of(Pipeline{TargetEncoder{}},
                  {table.with("pair", Column::of_integers(ids)), {.target = "y"}}) == std::vector(100, 0.5));

  const Table twice = table.with("role", Column::of_integers(pairs));
  const auto farthest_from_half = [&](const Roles& roles) {
    return largest_gap(output_of(TargetEncoder{}, {twice, roles}), std::vector(100, 0.5));
  };
  CHECK(farthest_from_half({.target = "y", .ids = {"role"}}) == 0.5);
  CHECK(farthest_from_half({.target = "y", .group = "role"}) < 0.1);
  CHECK(farthest_from_half({.target = "y", .time = "role"}) < 0.1);
}

TEST_CASE("a power transform keeps values apart that lie close together far from 0") {
  std::vector<double> years;
  years.reserve(50);
  for (int i = 0; i < 50; ++i) years.push_back(1e6 + std::exp(i / 15.0));
  const std::vector<double> output = output_of(PowerTransformer{}, numbers(years));
  CHECK(std::ranges::adjacent_find(output, std::greater_equal{}) == output.end());
  CHECK_FAILS(DataError, "Box-Cox", PowerTransformer{Power::box_cox}.fit(numbers({0, 1})));
}

TEST_CASE("an inverse gives the input back") {
  const Table table = conformance_task({}).features().drop({"slot"});
  for (const Step& step : std::vector<Step>{
           StandardScaler{}, MinMaxScaler{-3, 2}, MaxAbsScaler{}, RobustScaler{}, PowerTransformer{},
           QuantileTransformer{.output_distribution = Distribution::normal}, SignedLog{}, PCA{.whiten = true},
           OneHotEncoder{.drop = DropLevel::first}, OrdinalEncoder{}}) {
    CAPTURE(step.name());
    const auto [fitted, output] = step.fit_transform(table);
    CHECK(largest_gap(cells_of(fitted.inverse_transform(output.features())), cells_of(table)) < 1e-8);
  }
  const Table mixed = texts({"b", std::nullopt, "a"}).with("n", Column::of_numbers({1, 3, missing_number}));
  const ColumnTransformer prepare{
      {"n", {"n"}, Pipeline{SimpleImputer{.add_indicator = true}, MinMaxScaler{}}},
      {"x", {"x"}, OneHotEncoder{}}};
  const auto [fitted, output] = prepare.fit_transform(mixed);
  CHECK(fitted.inverse_transform(output.features()) == mixed);

  const Model bins = KBinsDiscretizer{2, BinEdges::uniform}.fit(numbers({0, 8}));
  CHECK(bins.inverse_transform(bins.transform(numbers({-5, 4}))) == numbers({2, 6}));
}

TEST_CASE("the remainder is dropped or kept, and a dropped column is not needed later") {
  const Table table =
      numbers({1, 3}).with("note", Column::of_texts({"a", "b"})).with("rest", Column::of_integers({5, 6}));
  ColumnTransformer prepare{{"num", {"x"}, StandardScaler{}}, {"out", {"note"}, Drop{}}};
  CHECK(prepare.fit(table).input_schema().names() == Names{"x"});
  prepare.remainder = Remainder::passthrough;
  CHECK(prepare.fit(table).transform(table.drop({"note"})).names() == Names{"num__x", "remainder__rest"});
  CHECK_FAILS(DataError, "'absent'", ColumnTransformer{{"num", {"absent"}, StandardScaler{}}}.fit(table));
}

TEST_CASE("a function is saved by its name") {
  using Copying = FunctionTransformer<"Copying", with_copy>;
  const ScratchFolder folder;
  Pipeline{Copying{}, StandardScaler{}}.fit(numbers({1, 3})).save(folder / "model");
  CHECK(cells_of(load_model(folder / "model", builtin_steps().with<Copying>()).transform(numbers({4}))) ==
        std::vector<double>{2, 2});
  CHECK_FAILS(FileError, "'Copying'", load_model(folder / "model"));
}

TEST_CASE("requests that cannot be met are refused at once") {
  const Task task = conformance_task({});
  CHECK_FAILS(DataError, "the limit", PolynomialFeatures{.degree = 60}.fit(task));
  CHECK_FAILS(DataError, "cannot give 9 components", PCA{9}.fit(task));
  CHECK_FAILS(DataError, "no feature has a variance", VarianceThreshold{}.fit(numbers({2, 2})));
  CHECK_FAILS(OptionError, "did you mean 'month'",
              DateParts{.extract = {"mont"}}.fit(conformance_task(DateParts::traits())));
}

TEST_CASE("principal directions are orthogonal where their variances are equal") {
  // Each of 12 levels occurs alike, so 11 directions have one variance.
  std::vector<std::int64_t> levels;
  levels.reserve(120);
  for (int row = 0; row < 120; ++row) levels.push_back(row % 12);
  const Model model = Pipeline{OneHotEncoder{}, PCA{3}}.fit(Table{{"x", Column::of_integers(levels)}});
  const PCA::Learned& pca = model.part("pca").learned<PCA>();
  CHECK(largest_gap(pca.shares, std::vector(3, 1.0 / 11)) < 1e-12);
  std::vector<double> products(9);
  for (std::size_t i = 0; i < products.size() * 12; ++i) {
    products[i / 12] += pca.components[i / 36 * 12 + i % 12] * pca.components[i % 36];
  }
  CHECK(largest_gap(products, {1, 0, 0, 0, 1, 0, 0, 0, 1}) < 1e-12);
}
