// Declarations, profiles, the report on new rows, and describe.
#include <cauce/core.hpp>

#include <algorithm>
#include <cmath>

#include "support/helpers.hpp"
#include "value_range.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// Replaces each number by its negative, under the same name.
struct Negate {
  CAUCE_STEP(Negate);

  struct Learned {
    static Table transform(const Table& table) {
      return table.map([](const Column& column, std::size_t) {
        if (!is_numeric(column.type())) return column;
        std::vector<double> cells = to_vector(column.numbers());
        for (double& cell : cells) cell = -cell;
        return Column::of_numbers(cells);
      });
    }
    void save(ArchiveWriter&) const {}
    static Learned load(const ArchiveReader&, const Signature&) { return {}; }
  };

  static Traits traits() { return {.takes_missing = true, .takes_categories = true}; }
  void declare(Options&) {}
  static Learned learn(const Task&) { return {}; }
};

Model reloaded(const Model& model) {
  const ScratchFolder folder;
  model.save(folder / "model");
  return Model::load(folder / "model", Registry{}.with<Negate, Pipeline>());
}

const Table orders{{"amount", Column::of_numbers({10, 25.5, missing_number, 40})},
                   {"channel", Column::of_texts({"web", "shop", "web", "teléfono"})},
                   {"refund", Column::of_integers({0, 1, 0, 0})}};

const Declarations promises{
    {.name = "amount", .type = ColumnType::number, .unit = "EUR", .min = 0, .max = 100},
    {.name = "channel", .categories = {"web", "shop", "teléfono"}, .may_be_missing = false},
    {.name = "refund", .known = Known::after_outcome}};

Table drawn(std::size_t rows, Seed seed, const std::function<double(Random&)>& draw) {
  Random random{seed};
  std::vector<double> cells(rows);
  for (double& cell : cells) cell = draw(random);
  return {{"x", Column::of_numbers(cells)}};
}

Table as_levels(const Table& table) { return {{"x", categorize(table["x"])}}; }

double weight(Random& random) { return 70 + 12 * random.normal(); }

std::vector<InputChange> changes(const std::vector<Finding>& findings) {
  std::vector<InputChange> found(findings.size());
  std::ranges::transform(findings, found.begin(), &Finding::change);
  return found;
}

}  // namespace

TEST_CASE("a name or level matches the one that differs only by case or space") {
  const Schema schema = Schema::of(orders.select({"channel"}));
  const Table conformed =
      schema.conform({{" Channel", Column::of_texts({"WEB ", "TELÉFONO", "web", "app", {}})}});
  CHECK(conformed == Table{{"channel", Column::of_texts({"web", "teléfono", "web", "app", {}})}});
  CHECK(to_vector(conformed[0].levels().levels()) == Names{"web", "shop", "teléfono", "app"});
  CHECK(respell(Names{"ŁÓDŹ", "МОСКВА", "ΒΌΛΟΣ", "÷"}, Dictionary{{"Łódź", "Москва", "Βόλος", "×"}}) ==
        Names{"Łódź", "Москва", "Βόλος", "÷"});

  CHECK(respell(Names{"AB", "ab"}, Dictionary{{"ab", "Ab"}}) == Names{"AB", "ab"});
  CHECK_FAILS(DataError, "lacks the column 'channel'",
              schema.conform({{"Channel", orders["channel"]}, {"CHANNEL", orders["channel"]}}));
  CHECK(schema.conform(orders.with("CHANNEL", orders["refund"]))[0] == orders["channel"]);
}

TEST_CASE("a task refuses columns that break their declarations, all in one message") {
  const Task task = Task{orders.drop({"refund"})}.with_declarations(promises);
  CHECK(task.take(Rows{1}).declarations().find("amount")->unit == "EUR");
  CHECK_FAILS(DataError, "only after the outcome cannot be a feature; drop 'refund'",
              Task{orders}.with_declarations(promises));
  CHECK_FAILS(DataError, "drop 'refund'", task.with_features(orders));
  CHECK(Task{orders, {.target = "refund"}}.with_declarations(promises).rows() == 4);
  CHECK_FAILS(DataError, "did you mean 'amount'", task.with_declarations({{.name = "amout"}}));
  CHECK_FAILS(DataError, "'25.5' at row index 1; it is declared whole",
              task.with_declarations({{.name = "amount", .type = ColumnType::integer}}));
  CHECK_FAILS(DataError, "has the type category; it is declared number",
              task.with_declarations({{.name = "channel", .min = 0}}));

  const Table broken{{"amount", Column::of_numbers({5, -1, -2, 101})},
                     {"channel", Column::of_texts({"Web", {}, "post", "web"})}};
  CHECK_THROWS_WITH_AS(
      Task{broken}.with_declarations(promises),
      "column 'amount' has '-1' at row index 1 (2 in all); it is declared at least 0\n"
      "column 'amount' has '101' at row index 3; it is declared at most 100\n"
      "column 'channel' has a missing value at row index 1; it is declared never missing\n"
      "column 'channel' has 'post' at row index 2; it is declared one of 'web', 'shop', 'teléfono'",
      DataError);
  CHECK_NOTHROW(Declarations{{.name = "x", .max = 0.1}}.check({{"x", Column::of_floats(std::vector{0.1F})}}));
}

TEST_CASE("rows in differing units do not mix") {
  const Task task{orders};
  const Task euros = task.with_declarations({{.name = "amount", .unit = "EUR"}});
  const Task dollars = task.with_declarations({{.name = "amount", .unit = "USD"}});
  CHECK_FAILS(DataError, "column 'amount' is in 'USD'; expected 'EUR'", concat(euros, dollars));
  CHECK_FAILS(DataError, "expected 'EUR'", euros.with_declarations(dollars.declarations()));
  CHECK(concat(task, euros).declarations().find("amount")->unit == "EUR");
}

TEST_CASE("declarations are read from JSON, and a fault names its place") {
  const Declarations read = Declarations::from_json(R"({"columns": [
    {"name": "amount", "type": "number", "unit": "EUR", "min": 0, "max": 100},
    {"name": "channel", "categories": ["web", "shop", "teléfono"], "may_be_missing": false},
    {"name": "refund", "known": "after_outcome"}]})");
  CHECK(std::ranges::equal(read.columns(), promises.columns()));
  CHECK(std::ranges::equal(Declarations::from_json(promises.to_json()).columns(), promises.columns()));
  const auto with_column = [](const std::string& members) {
    return Declarations::from_json(R"({"columns": [{"name": "x", )" + members + "}]}");
  };
  CHECK(with_column(R"("categories": [1, 2.5, true])").columns()[0].categories == Names{"1", "2.5", "true"});
  CHECK_FAILS(OptionError, "did you mean 'unit'", with_column(R"("units": "kg")"));
  CHECK_FAILS(OptionError, "'min' of column 'x'", with_column(R"("min": "low")"));
  CHECK_FAILS(OptionError, "min above its max", with_column(R"("min": 2, "max": 1)"));
  CHECK_FAILS(OptionError, "declared twice", with_column(R"("min": 2}, {"name": "x")"));
  CHECK_FAILS(OptionError, "nests more than",
              Declarations::from_json(std::string(999, '[') + std::string(999, ']')));
}

TEST_CASE("only the outermost model keeps the declarations and a profile, also in its file") {
  const Conventions german{',', DateOrder::day_first, {"-9"}, {{"amount", "€"}}};
  const Task task = Task{orders, {.target = "refund"}}.with_declarations(
      Declarations{to_vector(promises.columns()), german});
  const Model fitted = Pipeline{Negate{}, Negate{}}.fit(task);
  for (const Model& model : {fitted, reloaded(fitted)}) {
    CHECK(std::ranges::equal(declarations_of(model).columns(), promises.columns().first(2)));
    CHECK(declarations_of(model).conventions() == german);
    CHECK(model.transform(orders) == task.features());
    CHECK_FAILS(DataError, "declared at most 100",
                model.transform(orders.with("amount", Column::of_numbers({1, 2, 3, 400}))));
    CHECK(profile_of(model) == profile_of(fitted));
    CHECK(!profile_of(model.parts()[0].model));
  }
  const Profile profile = *profile_of(fitted);
  CHECK(profile.rows == 4);
  CHECK(profile.columns[0].missing_share == 0.25);
  CHECK(profile.columns[0].quantiles[ColumnProfile::steps / 2] == 25.5);
  CHECK(profile.columns[1].level_shares == std::vector{0.25, 0.25, 0.5});

  const Task negated = Negate{}.fit_transform(task).output;
  CHECK(negated.declarations().find("amount") == nullptr);
  CHECK(Negate{}.fit(negated).transform(negated.features()) == task.features());
}

TEST_CASE("the range of a column is that of a plain loop") {
  on_each_simd_target([] {
    for (const std::size_t rows : {1, 2, 7, 9, 33, 2049}) {
      const auto draw = [](Random& random) {
        return random.below(4) == 0 ? missing_number : 9 + random.normal();
      };
      const Column column = drawn(rows, rows, draw)[0];
      ValueRange expected;
      for (const double cell : column.numbers())
        expected = {std::fmin(expected.least, cell), std::fmax(expected.greatest, cell)};
      CHECK(range_of(column).least == expected.least);
      CHECK(range_of(column).greatest == expected.greatest);
    }
  });
}

TEST_CASE("rows like the training rows get an empty report") {
  const std::vector<std::function<double(Random&)>> draws{
      weight, [](Random& random) { return random.below(10) == 0 ? missing_number : random.uniform(); },
      [](Random& random) { return random.below(3); }, [](Random& random) { return random.below(40); }};
  for (Seed seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    const auto& draw = draws[seed % draws.size()];
    const Table train = drawn(1000 + 100 * seed, seed, draw);
    const Table fresh = drawn(1 + seed * seed, seed + 1000, draw);
    CHECK(input_report(Negate{}.fit(train), fresh).empty());
    if (seed % draws.size() >= 2)
      CHECK(input_report(Negate{}.fit(as_levels(train)), as_levels(fresh)).empty());
  }
  const Table skewed = drawn(50'000, 1, [](Random& random) { return std::exp(4 * random.normal()); });
  CHECK(input_report(Negate{}.fit(skewed), skewed).empty());
}

TEST_CASE("the report tells a change of unit from drift and from more missing cells") {
  const Model model = reloaded(Negate{}.fit(drawn(5000, 0, weight)));
  const auto report = [&](const std::function<double(Random&)>& draw) {
    return input_report(model, drawn(600, 1, draw));
  };

  const auto grams = report([](Random& random) { return 1000 * weight(random); });
  REQUIRE(changes(grams) == std::vector{InputChange::out_of_range, InputChange::unit});
  CHECK(grams[0].size == 600);
  CHECK(grams[1].message.ends_with("about 1000 times those of training"));
  CHECK(report([](Random& random) { return weight(random) / 2.2; }).at(0).size ==
        doctest::Approx{1 / 2.2}.epsilon(0.02));
  CHECK(
      report([](Random& random) { return 1.8 * weight(random) + 32; }).back().message.ends_with("°C to °F"));

  // Normal distributions one deviation apart have Kolmogorov's distance 2 Phi(1/2) - 1.
  const auto heavier = report([](Random& random) { return weight(random) + 12; });
  REQUIRE(changes(heavier) == std::vector{InputChange::drift});
  CHECK(std::abs(heavier[0].size - std::erf(0.5 / std::sqrt(2))) < 0.08);
  CHECK(report([](Random& random) { return weight(random) + 70; }).back().change == InputChange::drift);

  const auto gaps =
      report([](Random& random) { return random.below(4) == 0 ? missing_number : weight(random); });
  REQUIRE(changes(gaps) == std::vector{InputChange::missing_share});
  CHECK(std::abs(gaps[0].size - 0.25) < 0.06);
  CHECK(changes(input_report(model, {{"x", Column::of_numbers({70, -999})}})) ==
        std::vector{InputChange::out_of_range});
}

TEST_CASE("new categories are counted, however the rows are cut") {
  const Model model = Negate{}.fit(as_levels(drawn(900, 0, [](Random& random) { return random.below(3); })));
  const Table fresh = as_levels(drawn(9000, 1, [](Random& random) { return random.below(5); }));
  const std::vector<Finding> whole = input_report(model, fresh);
  REQUIRE(changes(whole) == std::vector{InputChange::new_categories, InputChange::drift});
  REQUIRE(whole[0].levels.size() == 2);
  for (const auto& [level, count] : whole[0].levels)
    CHECK(count == std::ranges::count(fresh[0].codes(), std::stoi(level)));
  CHECK(std::abs(whole[1].size - 0.4) < 0.05);

  InputMonitor monitor{model};
  for (std::size_t begin = 0; begin < fresh.rows(); begin += 750) monitor.add(fresh.slice(begin, 750));
  CHECK(monitor.findings() == whole);
}

TEST_CASE("describe gives NumPy's quantiles, whole or by class") {
  const Table whole = describe(orders);
  CHECK(whole["missing_share"] == Column::of_numbers({0.25, 0, 0}));
  CHECK(whole["q25"] == Column::of_numbers({17.75, missing_number, 0}));
  CHECK(whole["q75"] == Column::of_numbers({32.75, missing_number, 0.25}));
  CHECK(whole["mean"].numbers()[0] == doctest::Approx{75.5 / 3});
  CHECK(whole["values"].text(1) == "3 levels: web 50%, shop 25%, teléfono 25%");

  const Table by_class = describe_by(orders, "refund");
  CHECK(by_class["part"] == Column::of_texts({"0", "1", "0", "1"}));
  CHECK(by_class["rows"] == Column::of_integers({3, 1, 3, 1}));
  CHECK(by_class["median"] == Column::of_numbers({25, 25.5, missing_number, missing_number}));
  CHECK(describe_by(orders, "amount")["part"].text(3) == "(missing)");
  CHECK(describe(orders.slice(0, 0))["max"].missing_count() == 3);
}
