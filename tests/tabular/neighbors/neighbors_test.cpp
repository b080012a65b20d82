#include <cauce/core/conformance.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/dummy.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/neighbors.hpp>
#include <cauce/tabular/scalers.hpp>

#include <algorithm>

#include "../kernels/tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Table at(std::initializer_list<double> values) { return {{"x", Column::of_numbers(values)}}; }

Task line(const Roles& roles = {.target = "y"}) {
  const Table table = at({0, 1, 3, 7}).with("y", Column::of_numbers({10, 20, 40, 80}));
  return {roles.weight.empty() ? table : table.with("w", Column::of_numbers({3, 1, 1, 0})), roles};
}

}  // namespace

TEST_CASE("neighbours get the walkthrough's hits") {
  for (const std::string name : {"wine", "breast_cancer"}) {
    CHECK(validation_hits(KNeighborsClassifier{}, name) == expected_number("/" + name + "/hits/knn_raw"));
    for (const std::size_t k : {1, 5, 15}) {
      CHECK(validation_hits(Pipeline{StandardScaler{}, KNeighborsClassifier{.n_neighbors = k}}, name) ==
            expected_number("/" + name + "/hits/knn_scaled/" + std::to_string(k)));
    }
  }
}

TEST_CASE("the neighbours of a wine are scikit-learn's") {
  const Task wine = bundled_task("wine");
  const Rows train = expected_rows("/wine/train");
  const Table queries = wine.features().take(expected_rows("/wine/validation")).slice(0, 3);
  const Neighbors found = kneighbors(KNeighborsClassifier{}.fit(wine.take(train)), queries);
  CHECK(std::ranges::equal(found.rows, expected_numbers("/wine/first_neighbours/rows")));
  CHECK(largest_gap(found.distances, expected_numbers("/wine/first_neighbours/distances")) < 1e-9);
  CHECK(found.source_rows[0] == train[found.rows[0]]);
}

TEST_CASE("distances lose their contrast as dimensions grow") {
  Random random{1};
  std::vector<double> contrasts;
  for (const std::size_t columns : {2, 10, 100, 1000}) {
    const Table table = drawn_table(201, columns, [&] { return random.uniform(); });
    const Neighbors all =
        kneighbors(NearestNeighbors{}.fit(Task{table.slice(1, 200)}), table.slice(0, 1), 200);
    contrasts.push_back(all.distances[199] / all.distances[0]);
  }
  CHECK(std::ranges::is_sorted(contrasts, std::greater{}));
  CHECK(contrasts.back() < 1.2);
}

TEST_CASE("noise columns pull the hits toward the baseline") {
  const Task wine = bundled_task("wine");
  Random random{1};
  const auto accuracy_with = [&](std::size_t noise_columns) {
    Table table = wine.features();
    const Table noise = normal_table(wine.rows(), noise_columns, random);
    for (const auto& [name, column] : noise.columns()) table = table.with(name, column);
    const Task noisy = wine.with_features(table);
    const Model model =
        Pipeline{StandardScaler{}, KNeighborsClassifier{}}.fit(noisy.take(expected_rows("/wine/train")));
    return evaluate(model, noisy.take(expected_rows("/wine/validation")))["accuracy"];
  };
  const std::vector accuracies{accuracy_with(10), accuracy_with(100), accuracy_with(1000)};
  CHECK(std::ranges::is_sorted(accuracies, std::greater{}));
  CHECK(accuracies.front() > 0.85);
  CHECK(accuracies.back() < 0.7);
}

TEST_CASE("a tie in distance goes to the earlier row, and a tie in votes to the first class") {
  const Task task{at({-1, 1}).with("y", Column::of_texts({"b", "a"})), {.target = "y"}};
  for (const std::size_t threads : {1, 3}) {
    const ThreadLimit limit{threads};
    for (const auto algorithm : {NeighborSearch::brute, NeighborSearch::kd_tree}) {
      CHECK(KNeighborsClassifier{.n_neighbors = 1, .algorithm = algorithm}.fit(task).predict(at({0})).text(
                0) == "b");
      CHECK(KNeighborsClassifier{.n_neighbors = 2, .algorithm = algorithm}.fit(task).predict(at({0})).text(
                0) == "a");
    }
  }
}

TEST_CASE("votes follow distances and row weights") {
  const auto predicted = [](NeighborWeights weights, const Task& task, double x) {
    return KNeighborsRegressor{.n_neighbors = 2, .weights = weights}.fit(task).predict(at({x})).numbers()[0];
  };
  CHECK(predicted(NeighborWeights::uniform, line(), 0.25) == 15);
  CHECK(predicted(NeighborWeights::distance, line(), 0.25) == doctest::Approx(12.5));
  CHECK(predicted(NeighborWeights::distance, line(), 1) == 20);
  CHECK(predicted(NeighborWeights::uniform, line({.target = "y", .weight = "w"}), 0.25) == 12.5);
  CHECK(predicted(NeighborWeights::uniform, line({.target = "y", .weight = "w"}), 7) == 30);
}

TEST_CASE("a saved index over embeddings gives ids and distances") {
  const Table embeddings{{"title", Column::of_texts({"east", "north", "west"})},
                         {"rank", Column::of_integers({7, 8, 9})},
                         {"e0", Column::of_floats(std::vector<float>{2, 0, -1})},
                         {"e1", Column::of_floats(std::vector<float>{0, 5, 0})}};
  const ScratchFolder folder;
  NearestNeighbors{.n_neighbors = 2, .metric = Distance::cosine}
      .fit(Task{embeddings, {.ids = {"title", "rank"}}})
      .save(folder / "index.cauce");
  const Model index = load_model(folder / "index.cauce");
  const Table query{{"e1", Column::of_numbers({4})}, {"e0", Column::of_numbers({3})}};

  const Table found = kneighbors(index, query, 3).table();
  CHECK(found.names() == Names{"query", "rank", "source_row", "distance", "title", "id.rank"});
  CHECK(found["title"] == Column::of_texts({"north", "east", "west"}));
  CHECK(largest_gap(found["distance"].numbers(), {0.2, 0.4, 1.6}) < 1e-15);
  CHECK(index.transform(query).names() == Names{"distance_1", "distance_2"});
  CHECK(kneighbors(index, query.slice(0, 0)).table().rows() == 0);
}

TEST_CASE("kneighbors goes through a pipeline") {
  const Model model = Pipeline{StandardScaler{}, NearestNeighbors{.n_neighbors = 1}}.fit(Task{at({0, 20})});
  CHECK(kneighbors(model, at({15})).distances[0] == 0.5);
}

TEST_CASE("other options conform") {
  const KNeighborsClassifier in_tree{.weights = NeighborWeights::distance,
                                     .algorithm = NeighborSearch::kd_tree};
  CHECK(check_conformance(in_tree, builtin_steps()) == Names{});
  const KNeighborsRegressor by_angle{.metric = Distance::cosine, .algorithm = NeighborSearch::brute};
  CHECK(check_conformance(by_angle, builtin_steps()) == Names{});
}

TEST_CASE("bad input to neighbours is named") {
  CHECK_FAILS(DataError, "n_neighbors is 5, but there are only 4 training rows",
              KNeighborsRegressor{}.fit(line()));
  CHECK_FAILS(OptionError, "n_neighbors", KNeighborsRegressor{.n_neighbors = 0}.fit(line()));
  CHECK_FAILS(DataError, "SimpleImputer",
              NearestNeighbors{.n_neighbors = 1}.fit(Task{at({1, missing_number})}));
  CHECK_FAILS(OptionError, "found DummyRegressor", kneighbors(DummyRegressor{}.fit(line()), at({1})));
  for (const auto algorithm : {NeighborSearch::brute, NeighborSearch::kd_tree}) {
    const Model model = KNeighborsRegressor{.n_neighbors = 2, .algorithm = algorithm}.fit(line());
    CHECK_FAILS(DataError, "only 4 training rows", kneighbors(model, at({1}), 5));
    CHECK_FAILS(OptionError, "at least 1", kneighbors(model, at({1}), 0));
    CHECK_FAILS(DataError, "column 'x' has a missing value", kneighbors(model, at({missing_number})));
    CHECK_FAILS(DataError, "row index 1 is too far", model.predict(at({1, 1e300})));
  }
}

TEST_CASE("a damaged neighbour model is refused") {
  const auto model = KNeighborsClassifier{.n_neighbors = 2}.fit(line());
  auto learned = model.learned<KNeighborsClassifier>();
  CHECK_FAILS(FileError, "n_neighbors", reload(learned, model.signature(), "n_neighbors", 5));
  CHECK_FAILS(FileError, "metric", reload(learned, model.signature(), "metric", 3));
  Signature wider = model.signature();
  wider.inputs = Schema::of(line().table());
  CHECK_FAILS(FileError, "numbers", reload(learned, wider));
  learned.labels = std::vector{0, 1, 2, -1};
  CHECK_FAILS(FileError, "label", reload(learned, model.signature()));
}
