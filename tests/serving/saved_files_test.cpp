// The promise that a saved file opens for ever, and gives what it gave. Never change a file in tests/saved.
#include <cauce/io/csv.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/search.hpp>

#include <numeric>
#include <set>

#include "raw_rows.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

void add_step_names(const Model& model, std::set<std::string>& names) {
  names.insert(model.name());
  for (const FittedPart& part : model.parts()) add_step_names(part.model, names);
}

}  // namespace

TEST_CASE("each saved file gives the outputs that were saved with it") {
  const Table rows = read_csv(source_path("tests/saved/rows.csv"));
  std::set<std::string> saved{"Drop"};  // Fitting leaves it out.
  for (std::filesystem::path path : std::filesystem::directory_iterator{source_path("tests/saved")}) {
    if (path.extension() != ".cauce") continue;
    INFO(path);
    const Model model = load_model(path);
    add_step_names(model, saved);
    // Another CPU may round otherwise, and a perceptron computes in float32.
    const double tolerance = path.stem().string().starts_with("MLP") ? 1e-5 : 1e-9;
    Table expected = read_csv(path.replace_extension(".csv"));
    if (model.kind() == Kind::classifier) {
      CHECK(model.predict(rows) == expected["prediction"]);
      expected = expected.drop({"prediction"});
    }
    CHECK(largest_gap(to_row_major<double>(batch_result(model, rows)),
                      to_vector(to_row_major<double>(expected))) < tolerance);
    CHECK(check_rows(model, rows) == 0);
  }
  for (const Step& step : builtin_steps().steps())
    CHECK_MESSAGE(saved.contains(std::string{step.name()}), "run tests/saved/add.py for ", step.name());
}

TEST_CASE("write the searches that add.py cannot, if there are none" * doctest::skip()) {
  std::vector<double> prices(20);
  std::iota(prices.begin(), prices.end(), 0.5);
  const Task task{{{"price", Column::of_numbers(prices)}, {"y", Column::of_numbers(prices)}},
                  {.target = "y"}};
  const Space space{{"alpha", {1.0, 10.0}}};
  for (const Step& search :
       std::vector<Step>{GridSearch{Ridge{}, space}, RandomSearch{Ridge{}, space, {.n_iter = 2}},
                         TpeSearch{Ridge{}, space, {.n_iter = 2}}}) {
    const std::filesystem::path path = source_path("tests/saved/" + std::string{search.name()} + ".cauce");
    REQUIRE_FALSE(std::filesystem::exists(path));
    search.fit(task).save(path);
  }
}
