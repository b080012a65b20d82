// A plain, exhaustive CART, and the fast tree beside it.
#include <cauce/tabular/decision_tree.hpp>

#include <numeric>
#include <set>

#include "support/property.hpp"
#include "tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

enum class Measure { gini, entropy, squared_error };

/// What a set of rows adds up to.
struct Tally {
  std::size_t rows = 0;
  double weight = 0, sum = 0, squares = 0;
  double classes[4] = {};
};

class PlainCart {
 public:
  PlainCart(const Task& task, const Model& model, Measure measure, std::size_t min_leaf)
      : table_{model.checked(task.features())},
        target_{task.target().numbers()},
        weights_{task.weights()},
        measure_{measure},
        min_leaf_{min_leaf} {}

  const Table& table() const { return table_; }

  Tally tally(const Rows& rows) const {
    Tally total;
    for (const std::size_t row : rows) add(total, row);
    return total;
  }

  double impurity(const Tally& tally) const {
    if (measure_ == Measure::squared_error) return tally.squares - tally.sum * tally.sum / tally.weight;
    double total = 0;
    for (const double weight : tally.classes) {
      if (weight == 0) continue;
      total += weight *
               (measure_ == Measure::gini ? 1 - weight / tally.weight : -std::log2(weight / tally.weight));
    }
    return total;
  }

  /// The least impurity of the two sides, over all splits of all columns; infinite if there is none.
  double least_impurity(const Rows& rows) const {
    double least = std::numeric_limits<double>::infinity();
    const auto consider = [&](const Tally& left, const Tally& right) {
      if (left.rows >= min_leaf_ && right.rows >= min_leaf_)
        least = std::min(least, impurity(left) + impurity(right));
    };
    for (const auto& [name, column] : table_.columns()) {
      if (column.type() == ColumnType::number) {
        try_thresholds(column.numbers(), rows, consider);
        continue;
      }
      const bool is_one_hot = column.type() == ColumnType::one_hot;
      for (unsigned set = 1; set < 2U << column.levels().size(); set = is_one_hot ? 2 * set : set + 1) {
        Tally sides[2];
        for (const std::size_t row : rows) add(sides[set >> (column.codes()[row] + 1) & 1], row);
        if (!is_one_hot || set > 1) consider(sides[0], sides[1]);
      }
    }
    return least;
  }

 private:
  void add(Tally& tally, std::size_t row) const {
    const double weight = weights_.empty() ? 1 : weights_[row];
    const double value = target_[row];
    ++tally.rows;
    tally.weight += weight;
    tally.sum += weight * value;
    tally.squares += weight * value * value;
    if (measure_ != Measure::squared_error) tally.classes[static_cast<int>(value)] += weight;
  }

  void try_thresholds(const Array<double>& cells, Rows rows, const auto& consider) const {
    const auto missing =
        std::ranges::partition(rows, [&](std::size_t row) { return !std::isnan(cells[row]); });
    std::sort(rows.begin(), missing.begin(),
              [&](std::size_t a, std::size_t b) { return cells[a] < cells[b]; });
    for (int missing_side = 0; missing_side < 2; ++missing_side) {
      std::vector<Tally> rights(rows.size() + 1);
      for (std::size_t i = rows.size(); i-- > 0;) add(rights[i] = rights[i + 1], rows[i]);
      Tally left;
      for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
        add(left, rows[i]);
        const double low = cells[rows[i]];
        const double high = cells[rows[i + 1]];
        if (low < high || std::isnan(low) != std::isnan(high)) consider(left, rights[i + 1]);
      }
      std::rotate(rows.begin(), missing.begin(), rows.end());
    }
  }

  Table table_;
  Array<double> target_;
  Array<double> weights_;
  Measure measure_;
  std::size_t min_leaf_;
};

/// Whether each node holds its rows' mean, and splits them as well as can be or cannot split them.
bool is_best(const PlainCart& plain, const Tree& tree, std::size_t at, const Rows& rows, int depth_left) {
  const TreeNode& node = tree.nodes[at];
  const Tally all = plain.tally(rows);
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(b)); };
  const std::span<const double> values = tree.values_of(at);
  const bool holds_mean = values.size() == 1 ? close(values[0], all.sum / all.weight)
                                             : close(values[0], all.classes[0] / all.weight);
  if (node.rows != rows.size() || !close(node.weight, all.weight) || !holds_mean) return false;
  if (depth_left == 0 || close(plain.impurity(all), 0)) return node.is_leaf() || depth_left > 0;
  const double least = plain.least_impurity(rows);
  if (node.is_leaf()) return std::isinf(least);

  Rows sides[2];
  for (const std::size_t row : rows) sides[goes_left(tree, node, plain.table(), row) ? 0 : 1].push_back(row);
  return close(plain.impurity(plain.tally(sides[0])) + plain.impurity(plain.tally(sides[1])), least) &&
         is_best(plain, tree, node.left, sides[0], depth_left - 1) &&
         is_best(plain, tree, node.left + 1, sides[1], depth_left - 1);
}

bool equals_plain_cart(Task task, Measure measure, int min_leaf, int depth) {
  // Ordering a category's levels is sure to find its best split only for two classes and no least leaf size.
  const bool is_multiclass = measure != Measure::squared_error && task.labels().classes.size() > 2;
  if (is_multiclass || min_leaf > 1) task = task.with_features(task.features().drop({"kind"}));
  const Criterion criterion = measure == Measure::gini ? Criterion::gini : Criterion::entropy;
  const Step step = measure == Measure::squared_error ? Step{DecisionTreeRegressor{}}
                                                      : Step{DecisionTreeClassifier{.criterion = criterion}};
  const Model model = step.with("min_samples_leaf", min_leaf).with("max_depth", depth).fit(task);
  Rows rows(task.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const PlainCart plain{task, model, measure, static_cast<std::size_t>(min_leaf)};
  return is_best(plain, model.learned<DecisionTreeRegressor>().tree(), 0, rows, depth);
}

}  // namespace

TEST_CASE("the tree equals an exhaustive CART on random tables") {
  on_each_simd_target([] {
    check_property(
        [] {
          const auto draw = [](int low, int high) {
            return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
          };
          const auto measure = static_cast<Measure>(draw(0, 2));
          const int rows = draw(0, 3) == 0 ? draw(130, 700) : draw(40, 130);
          Task task =
              mixed_task(rows, measure == Measure::squared_error ? 0 : draw(2, 3), draw(0, 1'000'000), 3);
          Random random{1};
          if (draw(0, 1) == 1)
            task = weighted(task, numbers(rows, [&](auto) { return random.uniform(0.1, 5); }));
          RC_ASSERT(equals_plain_cart(task, measure, draw(0, 1) == 0 ? 1 : draw(2, 9), rows > 130 ? 4 : 30));
        },
        40);
  });
}

TEST_CASE("the tree is exact where keys and rows need more than 32 bits") {
  const Task task = mixed_task(70'000, 2, 1);
  CHECK(
      equals_plain_cart(task.with_features(task.features().select({"smooth", "kind"})), Measure::gini, 2, 1));
}

TEST_CASE("one level of a wide one-hot column is found exactly") {
  const std::size_t rows = 900;
  const Column wide =
      levels(rows, 600, [](std::size_t row) { return row < 300 ? 555 : row - 300; }, ColumnType::one_hot);
  const Task task =
      regression({{"wide", wide}}, numbers(rows, [](std::size_t row) { return row % 7 + (row < 300); }));
  const auto model = DecisionTreeRegressor{.min_samples_leaf = 2}.fit(task);
  CHECK(model->tree().level_sets == std::vector<std::vector<Code>>{{555}});
}
