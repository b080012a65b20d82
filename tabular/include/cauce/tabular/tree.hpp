/// The one form that decision trees, forests and boosting all learn.
///
///     const Tree& first = forest->trees()[0];
///     fmt::print("{}", export_text(first, forest.signature(), {.max_depth = 2}));
#pragma once

#include <cauce/core/contract.hpp>

namespace cauce {

/// A leaf, or a test that sends each row to one of two children.
struct TreeNode {
  double threshold = 0;         ///< A number goes left if it is at most this.
  double weight = 0;            ///< The weight of the training rows that came here.
  float gain = 0;               ///< What the split gained, in a unit that the model's trees share.
  std::uint32_t rows = 0;       ///< How many distinct training rows came here.
  std::uint32_t left = 0;       ///< The left child, which the right one follows; 0 in a leaf.
  std::uint32_t column = 0;     ///< The tested column's position in the input schema.
  std::int32_t level_set = -1;  ///< For a category or one-hot column, which of the tree's sets goes left.
  bool missing_left = false;    ///< Whether a missing cell goes left.
  bool saw_missing = false;     ///< Whether training had such a cell here. If not, they follow most rows.

  /// Whether it has no children.
  bool is_leaf() const { return left == 0; }
  bool operator==(const TreeNode&) const = default;
};

/// A binary tree. The root is the first node, and children come after their parent.
struct Tree {
  std::vector<TreeNode> nodes = {};                ///< At least one.
  std::vector<double> values = {};                 ///< Node after node: class shares, or one number.
  std::vector<std::vector<Code>> level_sets = {};  ///< Ascending codes.

  /// What a node predicts.
  std::span<const double> values_of(std::size_t node) const {
    const std::size_t width = values.size() / nodes.size();
    return std::span{values}.subspan(node * width, width);
  }
  /// The most tests on the way from the root to a leaf.
  std::size_t depth() const;
  /// The number of leaves.
  std::size_t leaf_count() const { return (nodes.size() + 1) / 2; }

  bool operator==(const Tree&) const = default;
};

/// Trees that add their leaves' values to the same sums. Immutable, and cheap to copy.
///
/// Either each node has a value for every sum, or it has one and the trees take the sums in turn.
class TreeEnsemble {
 public:
  /// Throws DataError unless each tree is well formed and suits `inputs`.
  TreeEnsemble(std::vector<Tree> trees, const Schema& inputs, std::size_t sum_count);

  /// The trees, in order.
  std::span<const Tree> trees() const;
  /// How many sums a row has.
  std::size_t sum_count() const;

  /// Adds `scale` times the values of `count` trees, from `first` on, to `sums`: all rows of the first sum,
  /// then of the second, and so on. The table must be conformed to the inputs, as Model::checked does.
  void add_to(std::span<double> sums, const Table& table, std::size_t first, std::size_t count,
              double scale = 1) const;
  /// The mean of all the trees' values, laid out in the same way.
  Array<double> mean(const Table& table) const;

  /// For a Predictor: plans one row's sums, each from its `baseline` on, and their explanation.
  std::span<double> plan_sums(RowPlan& plan, std::span<const double> baseline) const;
  /// The same for one row's `mean`, which it gives as the step's output.
  void plan_mean(RowPlan& plan) const;

  /// How the trees count towards importances.
  enum class Weighing { equally, by_gain };
  /// Each input column's share of the gain. All are 0 if no tree splits.
  std::vector<double> importances(Weighing weighing) const;

  /// Writes the trees to a model file.
  void save(ArchiveWriter& archive) const;
  /// Reads them back, with `width` values a node, and checks every index.
  static TreeEnsemble load(const ArchiveReader& archive, const Schema& inputs, std::size_t sum_count,
                           std::size_t width);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// How to write a tree as text.
struct TreeTextOptions {
  int max_depth = 10;  ///< Deeper branches are summed up in one line.
  int decimals = 2;    ///< From 0 to 17.
};

/// The tree's rules as indented lines, as scikit-learn writes them. `signature` is its model's.
std::string export_text(const Tree& tree, const Signature& signature, const TreeTextOptions& options = {});

}  // namespace cauce
