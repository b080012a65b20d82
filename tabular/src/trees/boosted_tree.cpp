#include "trees/boosted_tree.hpp"

#include <cauce/core/parallel.hpp>

#include <array>
#include <cstring>

namespace cauce::trees {
namespace {

// As in scikit-learn, where a row weighs 1.
constexpr double least_hessian = 1e-3;
constexpr double level_smoothing = 10;

constexpr std::size_t columns_per_task = 16;

/// Beyond this, a leaf gives up its histogram, and both its children are added up from their rows.
constexpr std::size_t most_histogram_bytes = std::size_t{128} << 20;

/// The score of a column that the node did not draw.
constexpr double not_drawn = -std::numeric_limits<double>::max();

}  // namespace

BoostedTreeGrower::BoostedTreeGrower(const BinnedTable& table, const BoostedTreeRules& rules, LeafRows& rows)
    : table_{table}, rules_{rules}, rows_{rows}, columns_{table.columns.size()} {
  for (const Bins& bins : table.columns) bin_count_ += bins.count + 1;
  while (shard_histograms_.size() + 1 < rows.shards()) shard_histograms_.push_back(spare_histogram());
}

Tree BoostedTreeGrower::grow(const Gradients& gradients, Random random) {
  gradients_ = gradients;
  const Quanta& quanta = gradients.quanta;
  const double per_row = rules_.mean_weight / quanta.hessian;
  start({0, 0, NodeRandom{random},
         SplitLimits{.total = {},
                     .quanta = quanta,
                     .min_rows = rules_.min_samples_leaf,
                     .min_hessian = std::max(1.0, least_hessian * per_row),
                     .l2 = std::min(rules_.l2 / quanta.hessian, 0x1p400),
                     .level_smoothing = level_smoothing * per_row,
                     .bounds = {}}});
  while (!open_.empty()) {
    std::ranges::pop_heap(open_, std::less{});
    Leaf best = std::move(open_.back());
    open_.pop_back();
    if (tree_.leaf_count() < rules_.max_leaf_nodes) {
      split(std::move(best));
    } else if (best.histogram.data() != nullptr) {
      spare_histograms_.push_back(std::move(best.histogram));
    }
  }
  return std::exchange(tree_, {});
}

void BoostedTreeGrower::start(Leaf root) {
  std::vector<Sums> totals(rows_.shards());
  parallel_for(totals.size(), table_.rows, [&](std::size_t shard) {
    Sums total;
    for (const std::uint32_t row : rows_.sampled(0, shard)) total += gradients_[row];
    totals[shard] = total;
  });
  for (const Sums& total : totals) root.limits.total += total;
  write_node(root);
  if (may_split(root)) examine(root, nullptr);
}

void BoostedTreeGrower::write_node(const Leaf& leaf) {
  const auto& [total, quanta, min_rows, min_hessian, l2, smoothing, bounds] = leaf.limits;
  tree_.nodes.push_back({.rows = static_cast<std::uint32_t>(quanta.rows_in(total))});
  const bool is_flat = quanta.hessian_in(total) < min_hessian;
  tree_.values.push_back(is_flat ? 0 : leaf.limits.value_of(total) * (quanta.gradient / quanta.hessian));
}

void BoostedTreeGrower::write_test(const Leaf& leaf) {
  const Bins& bins = table_.columns[leaf.split.column];
  const Quanta& quanta = leaf.limits.quanta;
  TreeNode& node = tree_.nodes[leaf.node];
  node.left = static_cast<std::uint32_t>(tree_.nodes.size());
  node.column = leaf.split.column;
  node.gain = static_cast<float>(std::min(
      leaf.gain * quanta.gradient / quanta.hessian * quanta.gradient / (rules_.mean_weight * table_.rows),
      1e38));
  node.missing_left = leaf.split.left_bins[bins.count];
  node.saw_missing = leaf.saw_missing || bins.splits == BinSplits::one_level;
  if (bins.splits == BinSplits::ordered) {
    node.threshold = bins.edges[leaf.split.last_bin];
    return;
  }
  std::vector<Code> levels;
  for (Code code = 0; std::cmp_less(code, bins.of_level.size()); ++code) {
    if (leaf.split.left_bins[bins.of_level[code]]) levels.push_back(code);
  }
  node.level_set = add_level_set(tree_, std::move(levels));
}

void BoostedTreeGrower::split(Leaf parent) {
  write_test(parent);
  rows_.split(parent.node, table_.column(parent.split.column), parent.split.left_bins);
  const SplitLimits& limits = parent.limits;
  const std::array sums{parent.left_sums, limits.total - parent.left_sums};
  const auto add_child = [&](std::size_t side) {
    Leaf child{static_cast<std::uint32_t>(tree_.nodes.size()), parent.depth + 1, parent.random.child(side),
               limits};
    child.limits.total = sums[side];
    child.limits.bounds = limits.bounds.of_child(side, rules_.directions[parent.split.column],
                                                 limits.value_of(sums[0]), limits.value_of(sums[1]));
    write_node(child);
    return child;
  };
  Leaf smaller = add_child(0);
  Leaf larger = add_child(1);
  if (limits.quanta.rows_in(sums[0]) > limits.quanta.rows_in(sums[1])) std::swap(smaller, larger);

  if (parent.histogram.data() == nullptr) {
    if (may_split(smaller)) examine(smaller, nullptr);
    if (may_split(larger)) examine(larger, nullptr);
  } else if (may_split(larger)) {
    larger.histogram = std::move(parent.histogram);
    examine(smaller, &larger);
  } else {
    spare_histograms_.push_back(std::move(parent.histogram));
  }
}

bool BoostedTreeGrower::may_split(const Leaf& leaf) const {
  return tree_.leaf_count() < rules_.max_leaf_nodes && leaf.depth < rules_.max_depth &&
         leaf.limits.quanta.rows_in(leaf.limits.total) >= 2 * rules_.min_samples_leaf;
}

BoostedTreeGrower::Histogram BoostedTreeGrower::spare_histogram() {
  if (spare_histograms_.empty()) return Histogram{table_.columns.size() * sums_per_column};
  Histogram spare = std::move(spare_histograms_.back());
  spare_histograms_.pop_back();
  return spare;
}

void BoostedTreeGrower::clear(Sums* histogram, std::size_t first, std::size_t last) const {
  for (std::size_t column = first; column < last; ++column) {
    const std::size_t used = block_count(table_.columns[column].count + 1, 8) * 8;
    std::memset(static_cast<void*>(histogram + column * sums_per_column), 0, used * sizeof(Sums));
  }
}

/// A leaf of many rows is added up shard by shard, each in a histogram of its own. Returns whether this one
/// was.
bool BoostedTreeGrower::add_up_shards(Leaf& leaf) {
  constexpr std::size_t fewest_rows_per_shard = 2048;
  const std::size_t shards = rows_.shards();
  if (shards == 1 || leaf.limits.quanta.rows_in(leaf.limits.total) < fewest_rows_per_shard * shards)
    return false;
  parallel_for(shards, [&](std::size_t shard) {
    Sums* const histogram = (shard == 0 ? leaf.histogram : shard_histograms_[shard - 1]).data();
    clear(histogram, 0, table_.columns.size());
    add_rows(table_, gradients_, rows_.sampled(leaf.node, shard), 0, table_.columns.size(), histogram);
  });
  return true;
}

/// Finishes some columns of the leaf's histogram.
void BoostedTreeGrower::complete(Leaf& leaf, bool by_shards, std::size_t first, std::size_t last) const {
  Sums* const histogram = leaf.histogram.data();
  if (!by_shards) {
    clear(histogram, first, last);
    for (std::size_t shard = 0; shard < rows_.shards(); ++shard) {
      add_rows(table_, gradients_, rows_.sampled(leaf.node, shard), first, last, histogram);
    }
    return;
  }
  for (const Histogram& other : shard_histograms_) {
    for (std::size_t column = first; column < last; ++column) {
      const std::size_t start = column * sums_per_column;
      add_sums(histogram + start, &other[start], table_.columns[column].count + 1);
    }
  }
}

/// A split for each column, of which those to be searched have no score yet.
std::vector<BinSplit> BoostedTreeGrower::candidates(const Leaf& leaf) {
  if (!may_split(leaf)) return {};
  if (rules_.max_features == table_.columns.size()) return std::vector<BinSplit>(table_.columns.size());
  std::vector<BinSplit> splits(table_.columns.size(), {.score = not_drawn});
  for (const std::uint32_t column : columns_.first(leaf.random, rules_.max_features)) splits[column] = {};
  return splits;
}

void BoostedTreeGrower::search(const Leaf& leaf, std::vector<BinSplit>& splits, std::size_t column) const {
  if (splits.empty() || splits[column].score == not_drawn) return;
  splits[column] = best_split(table_.columns[column], &leaf.histogram[column * sums_per_column], leaf.limits,
                              rules_.directions[column]);
  splits[column].column = static_cast<std::uint32_t>(column);
}

/// Adds up the leaf's rows and finds its best split. A sibling holds their parent's histogram, and gets its
/// own by subtraction.
void BoostedTreeGrower::examine(Leaf& leaf, Leaf* sibling) {
  leaf.histogram = spare_histogram();
  const bool by_shards = add_up_shards(leaf);
  std::vector<BinSplit> splits = candidates(leaf);
  std::vector<BinSplit> sibling_splits = sibling != nullptr ? candidates(*sibling) : std::vector<BinSplit>{};

  const std::size_t columns = table_.columns.size();
  const std::size_t work = 16 * bin_count_ + 4 * columns * leaf.limits.quanta.rows_in(leaf.limits.total);
  parallel_for(block_count(columns, columns_per_task), work, [&](std::size_t task) {
    const std::size_t first = task * columns_per_task;
    const std::size_t last = std::min(columns, first + columns_per_task);
    complete(leaf, by_shards, first, last);
    for (std::size_t column = first; column < last; ++column) {
      search(leaf, splits, column);
      if (sibling == nullptr) continue;
      const std::size_t start = column * sums_per_column;
      subtract_sums(&sibling->histogram[start], &leaf.histogram[start], table_.columns[column].count + 1);
      search(*sibling, sibling_splits, column);
    }
  });
  enqueue(std::move(leaf), splits);
  if (sibling != nullptr) enqueue(std::move(*sibling), sibling_splits);
}

void BoostedTreeGrower::enqueue(Leaf leaf, const std::vector<BinSplit>& splits) {
  if (!splits.empty()) leaf.split = *std::ranges::max_element(splits, {}, &BinSplit::score);
  const double unsplit_score = leaf.limits.score_of(leaf.limits.total);
  leaf.gain = leaf.split.score - unsplit_score;
  constexpr double rounding_margin = 1e-12;
  const bool gains = leaf.gain > rounding_margin * std::abs(unsplit_score);
  if (gains) {
    const Sums* const sums = &leaf.histogram[leaf.split.column * sums_per_column];
    const std::size_t missing_bin = table_.columns[leaf.split.column].count;
    for (std::size_t bin = 0; bin <= missing_bin; ++bin) {
      if (leaf.split.left_bins[bin]) leaf.left_sums += sums[bin];
    }
    leaf.saw_missing = sums[missing_bin].hessian_and_count != 0;
  }
  if (!gains || open_.size() * leaf.histogram.size() * sizeof(Sums) > most_histogram_bytes) {
    spare_histograms_.push_back(std::move(leaf.histogram));
  }
  if (!gains) return;
  open_.push_back(std::move(leaf));
  std::ranges::push_heap(open_, std::less{});
}

}  // namespace cauce::trees
