#include <cauce/core/parallel.hpp>
#include <cauce/tabular/decision_tree.hpp>

#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// Its best tree splits at 4.5, gaining 126.5625 a row, then at 6.5, gaining 4.5, and at 2.5, gaining 0.125.
Task staircase() {
  return regression({{"x", Column::of_numbers({1, 2, 3, 4, 5, 6, 7, 8})}},
                    Column::of_numbers({0, 0, 1, 1, 20, 20, 26, 26}));
}

std::vector<double> fitted_values(const Step& step, const Task& task) {
  return to_vector(step.fit(task).outputs(task.features()));
}

}  // namespace

TEST_CASE("limits on growth keep the best splits") {
  const Task task = staircase();
  const std::vector<double> two_leaves{0.5, 0.5, 0.5, 0.5, 23, 23, 23, 23};
  const std::vector<double> three_leaves{0.5, 0.5, 0.5, 0.5, 20, 20, 26, 26};
  CHECK(fitted_values(DecisionTreeRegressor{.max_depth = 1}, task) == two_leaves);
  CHECK(fitted_values(DecisionTreeRegressor{.min_samples_split = 5}, task) == two_leaves);
  CHECK(fitted_values(DecisionTreeRegressor{.min_samples_leaf = 3}, task) == two_leaves);
  CHECK(fitted_values(DecisionTreeRegressor{.max_leaf_nodes = 3}, task) == three_leaves);

  const auto full = DecisionTreeRegressor{}.fit(task);
  CHECK(full->depth() == 2);
  CHECK(full->leaf_count() == 4);
}

TEST_CASE("pruning cuts a split once the cost of a leaf passes its gain") {
  const auto leaves_at = [](double alpha) {
    return DecisionTreeRegressor{.ccp_alpha = alpha}.fit(staircase())->leaf_count();
  };
  CHECK(leaves_at(0.124) == 4);
  CHECK(leaves_at(0.126) == 3);
  CHECK(leaves_at(4.49) == 3);
  CHECK(leaves_at(4.51) == 2);
  CHECK(leaves_at(126.5) == 2);
  CHECK(leaves_at(126.6) == 1);
}

TEST_CASE("a split that gains nothing is taken, and kept by pruning if those below it pay") {
  const Task exclusive_or = classification({{"a", Column::of_texts({"no", "no", "yes", "yes"})},
                                            {"b", Column::of_texts({"no", "yes", "no", "yes"})}},
                                           Column::of_integers({0, 1, 1, 0}));
  CHECK(DecisionTreeClassifier{.ccp_alpha = 0.16}.fit(exclusive_or)->leaf_count() == 4);
  CHECK(DecisionTreeClassifier{.ccp_alpha = 0.17}.fit(exclusive_or)->leaf_count() == 1);
}

TEST_CASE("a shallower tree is a prefix of a deeper one") {
  const Task task = mixed_task(1500, 3, 4);
  const auto deep = DecisionTreeClassifier{.max_features = 2, .seed = 9}.fit(task);
  const Table table = deep.checked(task.features());
  for (const int depth : {1, 3, 6}) {
    const auto shallow = DecisionTreeClassifier{.max_depth = depth, .max_features = 2, .seed = 9}.fit(task);
    const Array<double> outputs = shallow.outputs(table);
    const Column cut_short = numbers(task.rows(), [&](std::size_t row) {
      return deep->tree().values_of(node_reached(deep->tree(), table, row, depth))[0];
    });
    CHECK(to_vector(outputs.slice(0, task.rows())) == to_vector(cut_short.numbers()));
  }
}

TEST_CASE("the nodes are the same on any number of threads") {
  const Task task = mixed_task(6000, 0, 2);
  for (const std::optional<int> budget : {std::optional<int>{}, std::optional{50}}) {
    const auto tree_on = [&](std::size_t threads) {
      const ThreadLimit limit{threads};
      return DecisionTreeRegressor{.max_leaf_nodes = budget}.fit(task)->tree();
    };
    CHECK(tree_on(1) == tree_on(3));
  }
}

TEST_CASE("class weights multiply the rows' own") {
  const Task task =
      weighted(classification({{"x", Column::of_numbers({1, 1, 1})}}, Column::of_texts({"a", "a", "b"})),
               Column::of_numbers({1, 2, 1}));
  CHECK(fitted_values(DecisionTreeClassifier{}, task)[0] == 0.75);
  CHECK(fitted_values(DecisionTreeClassifier{.class_weight = "balanced"}, task)[0] == doctest::Approx(0.5));
  CHECK(fitted_values(DecisionTreeClassifier{.class_weight = "b:9"}, task)[0] == 0.25);
}

TEST_CASE("cells that training never saw follow most of the rows") {
  const Column target = Column::of_numbers({1, 5, 5});
  const Model by_number =
      DecisionTreeRegressor{}.fit(regression({{"x", Column::of_numbers({9, 1, 2})}}, target));
  CHECK(by_number.outputs({{"x", Column::of_numbers({missing_number})}})[0] == 5);
  const Model by_level =
      DecisionTreeRegressor{}.fit(regression({{"x", Column::of_texts({"z", "a", "b"})}}, target));
  CHECK(to_vector(by_level.outputs({{"x", Column::of_texts({"new", std::nullopt, "z"})}})) ==
        std::vector<double>{5, 5, 1});
}

TEST_CASE("the text names levels, missing cells and times") {
  const Column target = Column::of_numbers({1, 1, 5, 5, 5});
  const auto text_for = [&](const Column& column) {
    return export_text(DecisionTreeRegressor{}.fit(regression({{"x", column}}, target)), {.decimals = 1});
  };
  const auto rule = [](const std::string& left, const std::string& right) {
    return "|--- x " + left + "\n|   |--- value: [1.0]\n|--- x " + right + "\n|   |--- value: [5.0]\n";
  };
  const double none = missing_number;
  CHECK(text_for(Column::of_texts({"c", "a", "b", std::nullopt, "b"})) ==
        rule("in {a, c}", "not in {a, c} or missing"));
  CHECK(text_for(Column::of_numbers({1, none, 2, 3, 4})) == rule("<= 1.5 or missing", ">  1.5"));
  CHECK(text_for(Column::of_numbers({1, 2, none, none, none})) == rule("is not missing", "is missing"));
  const std::int64_t day = 86'400'000'000;
  const std::string times =
      text_for(Column::of_timestamps(std::vector<std::int64_t>{0, 0, 2 * day, 2 * day, 2 * day}));
  CHECK(times.starts_with("|--- x <= 1970-01-02"));

  CHECK(export_text(DecisionTreeRegressor{}.fit(staircase()), {.max_depth = 0}) ==
        "|--- x <= 4.50\n|   |--- truncated branch of depth 2\n|--- x >  4.50\n|   |--- truncated branch of "
        "depth 2\n");
}

TEST_CASE("importances are shares of the impurity removed") {
  const Table table{{"a", Column::of_numbers({0, 0, 1, 1})}, {"b", Column::of_numbers({0, 1, 0, 1})}};
  const auto model = DecisionTreeRegressor{}.fit(regression(table, Column::of_numbers({0, 1, 3, 4})));
  CHECK(largest_gap(model->feature_importances(), {0.9, 0.1}) < 1e-7);
  CHECK(model.statistics()["column"] == Column::of_texts({"a", "b"}));
}

TEST_CASE("max_features takes names, counts and shares, and refuses the rest") {
  const Task task = mixed_task(200, 2, 3);
  const auto tree_with = [&](const Value& option) {
    return DecisionTreeClassifier{.max_features = option}.fit(task)->tree();
  };
  for (const Value& two : {Value{"sqrt"}, Value{"log2"}, Value{0.4}, Value{"2"}})
    CHECK(tree_with(two) == tree_with(2));
  for (const Value& all : {Value{}, Value{1.0}, Value{"1.0"}, Value{99}})
    CHECK(tree_with(all) == tree_with("all"));
  CHECK(tree_with(1) != tree_with("all"));
  CHECK_FAILS(OptionError, "max_features is 'half'", tree_with("half"));
  CHECK_FAILS(OptionError, "max_features is '1.5'", tree_with(1.5));
  CHECK_FAILS(OptionError, "max_features", tree_with(0));
}
