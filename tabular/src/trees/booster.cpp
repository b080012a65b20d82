#include "trees/booster.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <array>
#include <cmath>

namespace cauce::trees {
namespace {

/// Brings each node's value within the bounds that the constrained splits above it set.
void enforce_directions(Tree& tree, const std::vector<int>& directions) {
  std::vector<Bounds> bounds(tree.nodes.size());
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    tree.values[i] = bounds[i].clamp(tree.values[i]);
    const TreeNode& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const double left = bounds[i].clamp(tree.values[node.left]);
    const double right = bounds[i].clamp(tree.values[node.left + 1]);
    for (const std::size_t side : {0, 1}) {
      bounds[node.left + side] = bounds[i].of_child(side, directions[node.column], left, right);
    }
  }
}

}  // namespace

Booster::Booster(const BinnedTable& table, const Targets& targets, BoostingPlan plan)
    : plan_{std::move(plan)},
      table_{table},
      scored_{targets, plan_.objective},
      baseline_{scored_.best_baseline()},
      rows_{targets.rows},
      grower_{table_, plan_.rules, rows_} {
  plan_.rules.l2 /= targets.weight_unit;
  plan_.rules.mean_weight = targets.total_weight() / static_cast<double>(targets.rows);
  scored_.start_from(baseline_);
}

std::vector<Tree> Booster::boost(std::size_t round) {
  const Random random = Random{plan_.seed}.split(round);
  const Targets& targets = scored_.targets();

  std::vector<Tree> grown;
  for (std::size_t score = 0; score < baseline_.size(); ++score) {
    throw_if_cancelled();
    rows_.restart(plan_.subsample, random.split(0));
    Tree tree = grower_.grow(scored_.gradients(score), random.split(1 + score));
    weigh_nodes(tree);
    if (plan_.objective.loss == Loss::quantile) set_quantiles(tree);
    enforce_directions(tree, plan_.rules.directions);
    for (double& value : tree.values) {
      value *= plan_.learning_rate;
      // In units, scores this far from overflow can still be added up and squared.
      if (std::abs(value) < 0x1p400 && std::isfinite(value * targets.unit)) continue;
      throw DataError{"boosting overflowed in round {}; lower learning_rate, or scale the target down",
                      round + 1};
    }
    add_to_scores(tree, &scored_.scores()[score * targets.rows]);
    for (double& value : tree.values) value *= targets.unit;
    grown.push_back(tidied(tree));
  }
  return grown;
}

void Booster::weigh_nodes(Tree& tree) const {
  const Targets& targets = scored_.targets();
  const std::size_t cells = targets.weights.empty() ? 0 : 4 * targets.rows;
  parallel_for(tree.nodes.size(), cells, [&](std::size_t i) {
    TreeNode& node = tree.nodes[i];
    node.weight = targets.weights.empty() ? node.rows : 0;
    if (targets.weights.empty() || !node.is_leaf()) return;
    double weight = 0;
    for (const std::uint32_t row : rows_.sampled(i)) weight += targets.weights[row];
    node.weight = weight * targets.weight_unit;
  });
  for (std::size_t i = tree.nodes.size(); i-- > 0;) {
    TreeNode& node = tree.nodes[i];
    if (!node.is_leaf()) node.weight = tree.nodes[node.left].weight + tree.nodes[node.left + 1].weight;
  }
}

/// The quantile loss has no curvature, so Newton's steps only choose the splits.
void Booster::set_quantiles(Tree& tree) const {
  parallel_for(tree.nodes.size(), 16 * table_.rows, [&](std::size_t i) {
    if (tree.nodes[i].is_leaf()) tree.values[i] = scored_.error_quantile(rows_.sampled(i));
  });
  for (std::size_t i = tree.nodes.size(); i-- > 0;) {
    const TreeNode& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const double right_share = tree.nodes[node.left + 1].weight / node.weight;
    tree.values[i] = std::lerp(tree.values[node.left], tree.values[node.left + 1], right_share);
  }
}

void Booster::add_to_scores(const Tree& tree, double* scores) const {
  parallel_for(rows_.shards(), 4 * table_.rows, [&](std::size_t shard) {
    std::vector<std::pair<LeafRows::Run, double>> runs;
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      if (!tree.nodes[i].is_leaf()) continue;
      for (const auto run : {rows_.sampled(i, shard), rows_.left_out(i, shard)})
        runs.emplace_back(run, tree.values[i]);
    }
    // The leaves scatter their values over a small block, so that the scores are read once and in order.
    std::array<double, 4096> steps;
    const std::size_t last = rows_.first_row(shard + 1);
    for (std::size_t begin = rows_.first_row(shard); begin < last; begin += steps.size()) {
      const std::size_t end = std::min(last, begin + steps.size());
      for (auto& [run, value] : runs) {
        const double step = value;
        auto row = run.begin();
        for (; row != run.end() && *row < end; ++row) steps[*row - begin] = step;
        run = {row, run.end()};
      }
      for (std::size_t row = begin; row < end; ++row) scores[row] += steps[row - begin];
    }
  });
}

}  // namespace cauce::trees
