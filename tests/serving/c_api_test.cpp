#include <cauce/c.h>
#include <cauce/core/version.hpp>
#include <cauce/tabular/linear.hpp>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;
using doctest::Approx;

namespace {

bool error_has(std::string_view text) {
  return std::string_view{cauce_last_error()}.find(text) != std::string_view::npos;
}

}  // namespace

TEST_CASE("the C API answers, explains and reports each failure") {
  const ScratchFolder folder;
  const Table table{{"a", Column::of_numbers({0, 1, 0, 2})},
                    {"b", Column::of_numbers({0, 0, 1, 3})},
                    {"y", Column::of_numbers({0.5, 1.5, 10.5, 32.5})}};
  LinearRegression{}.fit({table, {.target = "y"}}).save(folder / "plane");
  cauce_model* model = cauce_model_load((folder / "plane").c_str());
  cauce_description description{};
  REQUIRE(cauce_model_describe(model, &description) == CAUCE_OK);
  CHECK(Names(description.field_names, description.field_names + description.field_count) == Names{"a", "b"});
  CHECK(std::string{description.field_types[1]} == "number");
  cauce_predictor* predictor = cauce_predictor_new(model);
  cauce_model_free(model);

  cauce_prediction prediction{};
  cauce_set_integer(predictor, "b", 2);
  cauce_set_number(predictor, "a", 1);
  REQUIRE(cauce_predict(predictor, &prediction) == CAUCE_OK);
  CHECK(prediction.label == nullptr);
  CHECK(prediction.outputs[0] == Approx(21.5));

  cauce_explanation explanation{};
  constexpr std::string_view row = R"({"a": 3, "b": 2})";
  cauce_set_json(predictor, row.data(), row.size());
  REQUIRE(cauce_explain(predictor, nullptr, &explanation) == CAUCE_OK);
  CHECK(std::string{explanation.columns[1]} == "b");
  CHECK(explanation.contributions[1] == Approx(20));
  CHECK(explanation.baseline == Approx(0.5));

  CHECK(cauce_set_text(predictor, "a", "one") == CAUCE_BAD_ROW);
  CHECK(error_has("field 'a'"));
  cauce_set_number(predictor, "a", 1);
  CHECK(cauce_set_missing(predictor, nullptr) == CAUCE_BAD_CALL);
  CHECK(cauce_predict(predictor, &prediction) == CAUCE_BAD_ROW);
  CHECK(error_has("lacks the fields 'a', 'b'"));
  CHECK(cauce_predict(predictor, nullptr) == CAUCE_BAD_CALL);
  CHECK(cauce_clear(nullptr) == CAUCE_BAD_CALL);
  cauce_novelties counts{};
  CHECK(cauce_count_novelties(predictor, "a", &counts) == CAUCE_OK);
  CHECK(counts.rows == 2);
  cauce_predictor_free(predictor);

  CHECK(cauce_model_load(folder.write("bad", "no model").c_str()) == nullptr);
  CHECK(error_has("bad"));
  CHECK(cauce_predictor_new(nullptr) == nullptr);
  CHECK(cauce_version() == version());
}
