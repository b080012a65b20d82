#include <cauce/core/observer.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/protocol.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/reference.hpp"
#include "support/service.hpp"

using namespace cauce;
using namespace cauce::testing;
using doctest::Approx;

namespace {

Table bundled(const std::string& name) { return read_csv(source_path("datasets/" + name + ".csv")); }

/// Each finding as "risk column".
Names summary(const std::vector<AuditFinding>& findings) {
  Names lines;
  for (const AuditFinding& finding : findings)
    lines.push_back(std::string{to_string(finding.risk)} + ' ' + finding.column);
  return lines;
}

template <class Cell>
auto cells(std::size_t rows, Cell cell) {
  std::vector<decltype(cell(std::int64_t{}))> made(rows);
  for (std::size_t row = 0; row < rows; ++row) made[row] = cell(static_cast<std::int64_t>(row));
  return made;
}

Column noise(std::size_t rows, Seed seed, double mean = 0, double missing_share = 0) {
  return Column::of_numbers(cells(rows, [=, random = Random{seed}](std::int64_t) mutable {
    return random.uniform() < missing_share ? missing_number : mean + random.normal();
  }));
}

}  // namespace

TEST_CASE("a column written after the outcome wins, and the audit names it") {
  const Task task{bundled("service_leak"), {.target = "incidencia"}};
  const auto [train, validation, test] = train_validation_test_split(task, {.seed = 42});
  const Task leak_alone = train.with_features(train.features().select({"resultado_posterior"}));
  CHECK(std::abs(evaluate(LogisticRegression{}.fit(leak_alone), validation)["log_loss"] -
                 expected_number("/service/leak_log_loss")) < 1e-4);
  CHECK(summary(audit(train, test)) == Names{"gives_away_target resultado_posterior"});

  CHECK_FAILS(LeakError, "'resultado_posterior' alone nearly gives 'incidencia'", run_protocol(task));
  CHECK(run_protocol(task, {.allowed = {"resultado_posterior"}}).test["accuracy"] == 1);
}

TEST_CASE("a leak is found in any disguise") {
  constexpr std::size_t rows = 5000;
  const auto is_rare = [](std::int64_t row) { return row % 100 == 7; };
  const Task rare{
      {{"noise", noise(rows, 1)},
       {"filled_later", Column::of_numbers(cells(
                            rows, [&](auto row) { return is_rare(row) ? std::sin(row) : missing_number; }))},
       {"reason", Column::of_names(cells(
                      rows, [&](auto row) { return std::to_string(is_rare(row) ? row % 3 : 3 + row % 9); }))},
       {"y", Column::of_integers(cells(rows, [&](auto row) -> std::int64_t { return is_rare(row); }))}},
      {.target = "y"}};
  CHECK(summary(audit(rare)) == Names{"gives_away_target filled_later", "gives_away_target reason"});

  const Array<double> normal = noise(rows, 2).numbers();
  const Array<double> other = noise(rows, 3).numbers();
  const Task skewed{
      {{"log_price", Column::of_numbers(normal)},
       {"size", Column::of_numbers(cells(rows, [&](auto row) { return normal[row] + other[row] / 4; }))},
       {"price", Column::of_numbers(cells(rows, [&](auto row) { return std::exp(4 * normal[row]); }))}},
      {.target = "price"}};
  CHECK(summary(audit(skewed)) == Names{"gives_away_target log_price"});
}

TEST_CASE("strong honest columns pass, whatever the seed") {
  for (const auto& [name, target] : std::vector<std::pair<std::string, std::string>>{
           {"iris", "target"}, {"wine", "target"}, {"breast_cancer", "target"}, {"penguins", "species"}}) {
    const Task task{bundled(name), {.target = target}};
    for (Seed seed = 0; seed < 25; ++seed)
      CHECK_MESSAGE(summary(audit(train_test_split(task, {.test_size = 0.2, .seed = seed}).train)) == Names{},
                    name);
  }
}

TEST_CASE("entities on both sides of a split flatter the score, and the audit says so") {
  const Task task{bundled("entities"), {.target = "etiqueta"}};
  const Column& entity = task.features()["entidad"];
  const Pipeline pipeline{OneHotEncoder{}, LogisticRegression{.C = 100}};
  const auto [train, test] = train_test_split(task, {.test_size = 0.3, .seed = 42});
  CHECK(evaluate(pipeline.fit(train), test)["balanced_accuracy"] ==
        expected_number("/entities/by_row/balanced_accuracy"));
  const std::vector<AuditFinding> findings = audit(train, test);
  REQUIRE(summary(findings) == Names{"gives_away_target entidad", "shared_entities entidad"});
  CHECK(findings[1].figure == expected_number("/entities/by_row/shared_entities"));

  for (Seed seed = 0; seed < 10; ++seed)
    CHECK_THROWS_AS(run_protocol(task, {.folds = {.seed = seed}}), LeakError);
  const Column numbers = Column::of_integers(cells(task.rows(), [](auto row) { return row / 8; }));
  const Table numbered{{"patient_id", numbers}};
  CHECK(summary(audit(train.with_features(numbered.take(train.source_rows())),
                      test.with_features(numbered.take(test.source_rows())))) ==
        Names{"shared_entities patient_id"});

  const Task grouped{task.table().with("group", entity), {.target = "etiqueta", .group = "group"}};
  const auto [known, unknown] = train_test_split(grouped, {.test_size = 0.3, .seed = 42});
  CHECK(to_vector(unknown.source_rows()) == expected_rows("/entities/by_entity/held"));
  CHECK(evaluate(pipeline.fit(known), unknown)["balanced_accuracy"] ==
        expected_number("/entities/by_entity/balanced_accuracy"));
  CHECK(std::ranges::count(audit(known, unknown), Risk::shared_entities, &AuditFinding::risk) == 0);
}

TEST_CASE("ids are told from measurements") {
  constexpr std::size_t rows = 200;
  const Column scattered = Column::of_integers(cells(rows, [](auto row) { return row * row * 31; }));
  const Task task{
      {{"counter", Column::of_integers(cells(rows, [](auto row) { return 1000 + row; }))},
       {"name", Column::of_names(cells(rows, [](auto row) { return "n" + std::to_string(row); }))},
       {"CustomerID", scattered},
       {"paid", scattered},
       {"shop_id", Column::of_integers(cells(rows, [](auto row) { return row % 5; }))},
       {"weight", noise(rows, 1)}}};
  CHECK(summary(audit(task)) == Names{"identifier counter", "identifier name", "identifier CustomerID"});
}

TEST_CASE("the parts are compared") {
  const Table train{{"a", noise(1000, 1)}, {"b", noise(1000, 2)}, {"c", noise(1000, 3, 0, 0.3)}};
  CHECK(summary(
            audit(train, Table{{"a", noise(400, 4)}, {"b", noise(400, 5)}, {"c", noise(400, 6, 0, 0.3)}})) ==
        Names{});
  CHECK(summary(audit(train,
                      Table{{"a", noise(400, 4, 1)}, {"b", noise(400, 5, 0, 0.3)}, {"c", noise(400, 6)}})) ==
        Names{"distribution_shift a", "missing_shift b", "missing_shift c"});

  const std::vector<AuditFinding> copies = audit(train.slice(0, 600), train.slice(593, 400));
  REQUIRE(summary(copies) == Names{"duplicate_rows "});
  CHECK(copies[0].figure == 7);

  const Task dated{train.with("day", Column::of_integers(cells(1000, [](auto row) { return row; }))),
                   {.time = "day"}};
  const auto [past, future] = train_test_split(dated);
  CHECK(summary(audit(past, future)) == Names{});
  const std::vector<AuditFinding> backwards = audit(future, past);
  REQUIRE(summary(backwards) == Names{"trains_on_future day"});
  CHECK(backwards[0].figure == 250);
}

TEST_CASE("the protocol leaves out ids, tests once on other rows, and records what it did") {
  const Table table = bundled("service");
  const Task task{table.with("row", Column::of_integers(cells(table.rows(), [](auto row) { return row; }))),
                  {.target = "incidencia"}};
  WarningLog log;
  const ObserverScope scope{log};
  const Protocol done = run_protocol(task, {.folds = {.seed = 42}});
  CHECK(done.left_out == Names{"row"});
  CHECK(log.warnings().at(0).ends_with("It was left out"));
  CHECK(done.model.input_schema().names() == table.drop({"incidencia"}).names());
  CHECK(done.rows.test == split_rows(task, {.test_size = 0.2, .seed = 42}).test);
  CHECK(done.test["log_loss"] == evaluate(done.model, task.take(done.rows.test))["log_loss"]);
  // The labels were drawn from a logistic model.
  CHECK(done.search.best_options.at(0).value == Value{"logistic"});
  CHECK(done.baseline["log_loss"] == Approx{-0.41 * std::log(0.41) - 0.59 * std::log(0.59)}.epsilon(0.002));
  CHECK(done.against_baseline.lead.low > 0);
  CHECK(run_protocol(task, {.folds = {.seed = 42}}).json == done.json);
}

TEST_CASE("in the protocol, an id that repeats acts as the group") {
  const Table table = bundled("entities");
  const Task task{table.with("x", noise(table.rows(), 1)), {.target = "etiqueta", .ids = {"entidad"}}};
  const Fold rows = run_protocol(task).rows;
  std::set<std::string> trained;
  for (const std::size_t row : rows.train) trained.insert(table["entidad"].text(row));
  CHECK(trained.size() == 48);
  CHECK(rows.train.size() == 48 * 8);
}
