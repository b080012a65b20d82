#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/forest.hpp>

#include <numeric>

#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

const Schema one_number{{{"x", ColumnType::number}}};

/// Each node sends the values up to its depth to a leaf that gives that depth.
Tree chain(std::uint32_t depth) {
  Tree tree;
  for (std::uint32_t level = 0; level < depth; ++level) {
    tree.nodes.insert(tree.nodes.end(), {{.threshold = level + 0.5, .left = 2 * level + 1}, {}});
    tree.values.insert(tree.values.end(), {0, static_cast<double>(level)});
  }
  tree.nodes.emplace_back();
  tree.values.push_back(depth);
  return tree;
}

TreeEnsemble reloaded(const ArchiveWriter& archive, const Schema& inputs) {
  const ScratchFolder folder;
  archive.save(folder / "trees", "trees");
  return TreeEnsemble::load(ArchiveReader::open(folder / "trees", "trees", {}), inputs, 1, 1);
}

}  // namespace

TEST_CASE("the kernels reach the leaves that a plain walk reaches") {
  for (const std::size_t level_count : {5, 62, 63, 2000}) {
    const Task train = mixed_task(level_count < 100 ? 800 : 4000, 0, 1, level_count);
    const Table fresh = mixed_task(203, 0, 2, level_count + 3).features();
    for (const int leaves : {2, 64, 65, 400}) {
      const auto forest = RandomForestRegressor{.n_estimators = 3, .max_leaf_nodes = leaves}.fit(train);
      const Table table = forest.checked(fresh);
      std::vector<double> expected(table.rows());
      for (const Tree& tree : forest->trees()) {
        for (std::size_t row = 0; row < table.rows(); ++row)
          expected[row] += tree.values[node_reached(tree, table, row)];
      }
      for (double& sum : expected) sum /= 3;
      on_each_simd_target([&] { CHECK(to_vector(forest.outputs(fresh)) == expected); });
    }
  }
}

TEST_CASE("a chain 100,000 deep is predicted with, measured, written, saved and loaded") {
  ArchiveWriter archive;
  TreeEnsemble{{chain(100'000)}, one_number, 1}.save(archive);
  const TreeEnsemble loaded = reloaded(archive, one_number);
  const Tree& tree = loaded.trees()[0];
  CHECK(tree.depth() == 100'000);
  CHECK(to_vector(loaded.mean({{"x", Column::of_numbers({0, 99'999, 1e9})}})) ==
        std::vector<double>{0, 99'999, 100'000});
  CHECK(export_text(tree, {.kind = Kind::regressor, .inputs = one_number})
            .ends_with("branch of depth 99990\n"));
}

TEST_CASE("a malformed tree is refused") {
  const auto refuses = [](const char* expectation, const std::function<void(Tree&)>& damage) {
    Tree tree = chain(3);
    damage(tree);
    CHECK_FAILS(DataError, expectation, TreeEnsemble{{tree}, one_number, 1});
  };
  refuses("one tree", [](Tree& tree) { tree = {}; });
  refuses("one tree", [](Tree& tree) { tree.nodes[2].left = 1; });
  refuses("one tree", [](Tree& tree) { tree.nodes[1].left = 3; });
  refuses("one tree", [](Tree& tree) { tree.nodes[4].left = 6; });
  refuses("one tree", [](Tree& tree) { tree.nodes[4].left = 0; });
  refuses("input columns", [](Tree& tree) { tree.nodes[0].column = 1; });
  refuses("thresholds for numbers", [](Tree& tree) { tree.nodes[0].level_set = 0; });
  refuses("finite thresholds", [](Tree& tree) { tree.nodes[0].threshold = missing_number; });
  refuses("finite values", [](Tree& tree) { tree.values[1] = missing_number; });
  refuses("one value a node", [](Tree& tree) { tree.values.pop_back(); });
}

TEST_CASE("a file in the documented layout loads, and one with a wrong size or index does not") {
  using Counts = std::vector<std::uint32_t>;
  const Schema inputs{{{"colour", ColumnType::category, Dictionary{{"blue", "red"}}}}};
  const auto load = [&](const Counts& node_counts, const Counts& lefts, const Counts& level_counts,
                        Code level) {
    ArchiveWriter archive;
    archive.put_array<std::uint32_t>("node_counts", node_counts);
    archive.put_array<std::uint32_t>("lefts", lefts);
    archive.put_array<std::uint32_t>("level_counts", level_counts);
    archive.put_array<Code>("levels", std::vector{level});
    archive.put_array<std::uint8_t>("flags", std::vector<std::uint8_t>{5, 0, 0});
    archive.put_array<double>("values", std::vector<double>{0, 10, 20});
    archive.put_array<float>("gains", std::vector<float>(3));
    for (const char* key : {"columns", "rows"}) archive.put_array<std::uint32_t>(key, Counts(3));
    for (const char* key : {"thresholds", "weights"}) archive.put_array<double>(key, std::vector<double>(3));
    return reloaded(archive, inputs);
  };
  const Table table = inputs.conform({{"colour", Column::of_texts({"red", "blue", std::nullopt, "green"})}});
  CHECK(to_vector(load({3}, {1, 0, 0}, {1}, 1).mean(table)) == std::vector<double>{10, 20, 10, 20});
  CHECK_FAILS(FileError, "lefts", load({4'000'000'000}, {1, 0, 0}, {1}, 1));
  CHECK_FAILS(FileError, "one tree", load({3}, {2, 0, 0}, {1}, 1));
  CHECK_FAILS(FileError, "one tree", load({0, 3}, {1, 0, 0}, {1}, 1));
  CHECK_FAILS(FileError, "levels", load({3}, {1, 0, 0}, {9}, 1));
  CHECK_FAILS(FileError, "known levels", load({3}, {1, 0, 0}, {1}, 2));
}

TEST_CASE("a loaded model keeps its trees and scores") {
  const ScratchFolder folder;
  const Task task = mixed_task(200, 2, 3);
  const auto forest =
      RandomForestClassifier{.n_estimators = 30, .max_features = 1.0, .oob_score = true}.fit(task);
  forest.save(folder / "forest");
  const Fitted<RandomForestClassifier> same_forest{load_model(folder / "forest")};
  CHECK(std::ranges::equal(same_forest->trees(), forest->trees()));
  CHECK(same_forest->oob_score == forest->oob_score);

  const auto boosted = HistGradientBoostingClassifier{.early_stopping = EarlyStopping::on}.fit(task);
  boosted.save(folder / "boosted");
  const Fitted<HistGradientBoostingClassifier> same_boosted{load_model(folder / "boosted")};
  CHECK(to_vector(same_boosted->validation_loss) == to_vector(boosted->validation_loss));
}
