#include "trees/cart.hpp"

#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

namespace cauce::trees {
namespace {

/// A leaf whose best split is known and whose samples are already parted by it.
struct Bud {
  std::uint32_t node;
  std::span<Sample> samples;
  std::size_t left_count;
  std::size_t depth;
  NodeRandom random;
  double gain;

  /// Of equal gains, the older node ranks higher.
  bool operator<(const Bud& other) const {
    return gain != other.gain ? gain < other.gain : node > other.node;
  }
};

/// Grows a tree, or a branch of one, with a list of buds in place of recursion.
class Grower {
 public:
  Grower(const TrainingSet& set, const CartRules& rules, double total_weight, std::size_t capacity,
         std::size_t threads)
      : set_{set},
        rules_{rules},
        total_weight_{total_weight},
        node_{set.targets, rules.impurity, capacity},
        columns_{set.columns.size()} {
    while (splitters_.size() < threads) splitters_.emplace_back(set, capacity, rules.min_samples_leaf);
  }

  /// Adds a leaf, which becomes a bud if it may split.
  void add_leaf(std::span<Sample> samples, std::size_t depth, const NodeRandom& random) {
    node_.load(samples);
    const auto index = static_cast<std::uint32_t>(tree_.nodes.size());
    tree_.nodes.push_back({.weight = node_.weight * set_.targets.weight_unit,
                           .rows = static_cast<std::uint32_t>(samples.size())});
    for (const double value : node_.values) tree_.values.push_back(value);
    if (node_.is_pure || depth >= rules_.max_depth || samples.size() < rules_.min_samples_split) return;
    if (samples.size() < 2 * rules_.min_samples_leaf) return;

    const Choice choice = choose(random);
    if (!choice.is_found()) return;
    const double gain = node_.gain_of(choice.cut.score + choice.handicap) / total_weight_;
    tree_.nodes.back().gain = static_cast<float>(gain);
    const std::size_t left_count = splitters_.front().apply(choice, node_, random, samples, tree_);
    buds_.push_back({index, samples, left_count, depth, random, gain});
    if (has_budget()) std::ranges::push_heap(buds_, std::less{});
  }

  /// Starts from a bud of another tree. This tree's root only stands in for that bud's node.
  void continue_from(Bud bud) {
    tree_.nodes.emplace_back();
    tree_.values.resize(node_.values.size());
    bud.node = 0;
    buds_.push_back(bud);
  }

  /// Opens buds until none is left. Those with fewer than `put_off_below` rows are returned unopened.
  std::vector<Bud> grow(std::size_t put_off_below = 0) {
    std::vector<Bud> put_off;
    while (!buds_.empty() && tree_.leaf_count() < rules_.max_leaf_nodes) {
      if (has_budget()) std::ranges::pop_heap(buds_, std::less{});
      const Bud bud = buds_.back();
      buds_.pop_back();
      if (bud.samples.size() < put_off_below) {
        put_off.push_back(bud);
        continue;
      }
      if (bud.samples.size() >= rows_between_checks) throw_if_cancelled();
      tree_.nodes[bud.node].left = static_cast<std::uint32_t>(tree_.nodes.size());
      add_leaf(bud.samples.first(bud.left_count), bud.depth + 1, bud.random.child(0));
      add_leaf(bud.samples.subspan(bud.left_count), bud.depth + 1, bud.random.child(1));
    }
    return put_off;
  }

  Tree take() {
    splitters_.front().set_thresholds(tree_);
    return std::move(tree_);
  }

 private:
  static constexpr std::size_t rows_between_checks = 4096;
  static constexpr std::size_t cells_worth_threads = 8192;

  bool has_budget() const { return rules_.max_leaf_nodes != unlimited; }

  /// The first best of the drawn columns. If none of them can split, more are drawn until one can.
  Choice choose(const NodeRandom& random) {
    std::span<const std::uint32_t> drawn = columns_.first(random, rules_.max_features);
    const bool is_shared =
        splitters_.size() > 1 && node_.samples.size() * drawn.size() >= cells_worth_threads;
    Choice best =
        is_shared ? choose_in_parallel(random, drawn) : splitters_.front().choose(node_, random, drawn);
    while (!best.is_found() && !(drawn = columns_.another()).empty())
      best = splitters_.front().choose(node_, random, drawn);
    return best;
  }

  Choice choose_in_parallel(const NodeRandom& random, std::span<const std::uint32_t> drawn) {
    std::vector<Choice> choices(std::min(splitters_.size(), drawn.size()));
    parallel_for(choices.size(), [&](std::size_t i) {
      const std::size_t begin = drawn.size() * i / choices.size();
      const std::size_t end = drawn.size() * (i + 1) / choices.size();
      choices[i] = splitters_[i].choose(node_, random, drawn.subspan(begin, end - begin));
    });

    Choice best;
    for (const Choice& choice : choices) {
      if (best.cut.score < node_.perfect_score && choice.cut.score > best.cut.score) best = choice;
    }
    return best;
  }

  const TrainingSet& set_;
  const CartRules& rules_;
  double total_weight_;
  NodeRows node_;
  ColumnDraw columns_;
  std::vector<Splitter> splitters_;
  std::vector<Bud> buds_;  // A heap under a leaf budget, and otherwise a stack.
  Tree tree_;
};

/// Hangs all but the branch's root under the tree's node `at`.
void graft(Tree& tree, std::uint32_t at, Tree branch) {
  const auto shift = static_cast<std::uint32_t>(tree.nodes.size() - 1);
  tree.nodes[at].left = branch.nodes.front().left + shift;
  for (TreeNode node : std::span{branch.nodes}.subspan(1)) {
    if (!node.is_leaf()) node.left += shift;
    if (node.level_set >= 0)
      node.level_set = add_level_set(tree, std::move(branch.level_sets[node.level_set]));
    tree.nodes.push_back(node);
  }
  const std::span values = std::span{branch.values}.subspan(branch.values_of(0).size());
  tree.values.insert(tree.values.end(), values.begin(), values.end());
}

/// Cuts off each branch that gains no more than `cost` for each leaf that it adds.
void prune(Tree& tree, double cost) {
  std::vector<double> profits(tree.nodes.size());
  for (std::size_t i = tree.nodes.size(); i-- > 0;) {
    TreeNode& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    profits[i] = std::max(0.0, node.gain - cost + profits[node.left] + profits[node.left + 1]);
    if (profits[i] == 0) node.left = 0;
  }
}

}  // namespace

std::vector<Sample> samples_of(const TrainingSet& set, std::span<const std::uint32_t> counts) {
  const Targets& targets = set.targets;
  std::vector<Sample> samples(targets.rows);
  std::size_t kept = 0;
  for (std::uint32_t row = 0; row < targets.rows; ++row) {
    const std::uint32_t count = counts.empty() ? 1 : counts[row];
    const auto label = static_cast<std::uint32_t>(targets.classes > 0 ? targets.labels[row] : 0);
    samples[kept] = {row, label, count * targets.weight(row)};
    kept += count > 0 ? 1 : 0;
  }
  samples.resize(kept);
  return samples;
}

Tree grow_cart(const TrainingSet& set, const CartRules& rules, std::span<Sample> samples, Random random,
               std::size_t threads) {
  double total_weight = 0;
  for (const Sample& sample : samples) total_weight += sample.weight;

  // Threads share the columns of the large nodes, and then take whole branches.
  const bool shares_branches = threads > 1 && rules.max_leaf_nodes == unlimited;
  Grower trunk{set, rules, total_weight, samples.size(), threads};
  trunk.add_leaf(samples, 0, NodeRandom{random});
  const std::vector<Bud> buds = trunk.grow(shares_branches ? samples.size() / (4 * threads) : 0);
  Tree tree = trunk.take();

  std::vector<Tree> branches(buds.size());
  parallel_for(buds.size(), 8 * samples.size() * rules.max_features, [&](std::size_t i) {
    Grower grower{set, rules, total_weight, buds[i].samples.size(), 1};
    grower.continue_from(buds[i]);
    grower.grow();
    branches[i] = grower.take();
  });
  for (std::size_t i = 0; i < buds.size(); ++i) graft(tree, buds[i].node, std::move(branches[i]));

  if (rules.ccp_alpha > 0) prune(tree, rules.ccp_alpha / set.targets.unit / set.targets.unit);
  return tidied(tree);
}

}  // namespace cauce::trees
