#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/tree.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include "trees/binning.hpp"
#include "trees/find_leaves.hpp"
#include "trees/row_walk.hpp"
#include "trees/shapley.hpp"
#include "trees/tree_checks.hpp"
#include "trees/tree_means.hpp"

namespace cauce {
namespace {

using namespace trees;

/// Some rows of a table, as Slot describes them. Columns that already have that form are not copied.
class SlotCells {
 public:
  SlotCells(const Table& table, std::span<const std::size_t> level_counts, std::span<const Slot> slots,
            std::size_t begin, std::size_t count)
      : starts_(2 * table.columns().size()) {
    for (const Slot slot : slots) {
      const Column& column = table[slot / 2];
      const bool is_whole = column.missing_count() == 0;
      if (has_levels(column.type())) {
        starts_[slot] = write_levels(column, level_counts[slot / 2], begin, copies_.emplace_back(count));
      } else if (is_whole && starts_[slot ^ 1] != nullptr) {
        starts_[slot] = starts_[slot ^ 1];
      } else if (is_whole && column.type() == ColumnType::number && column.floats() == nullptr) {
        starts_[slot] = column.numbers().data() + begin;
      } else {
        starts_[slot] = write_numbers(column, slot % 2 == 1, begin, copies_.emplace_back(count));
      }
    }
  }

  const double* const* starts() const { return starts_.data(); }

 private:
  static const double* write_levels(const Column& column, std::size_t known, std::size_t begin,
                                    std::span<double> cells) {
    std::ranges::transform(column.codes().slice(begin, cells.size()), cells.begin(),
                           [=](Code code) { return level_cell(code, known); });
    return cells.data();
  }

  static const double* write_numbers(const Column& column, bool missing_left, std::size_t begin,
                                     std::span<double> cells) {
    std::ranges::transform(as_numeric(column).numbers(begin, cells), cells.begin(),
                           [=](double cell) { return number_cell(cell, missing_left); });
    return cells.data();
  }

  std::vector<const double*> starts_;
  std::vector<Buffer<double>> copies_;
};

/// Blocks whose cells stay in the second cache, in a number that the threads share evenly.
std::size_t rows_per_block(std::size_t rows) {
  constexpr std::size_t most = 1280;
  constexpr std::size_t tile = 64;
  const std::size_t blocks = block_count(rows, most * thread_count()) * thread_count();
  return block_count(block_count(rows, blocks), tile) * tile;
}

void add_values(const CompiledTree& tree, std::span<const std::uint32_t> leaves, double scale, double* sums,
                std::size_t stride) {
  const std::size_t width = tree.width;
  for (std::size_t k = 0; k < width; ++k, sums += stride) {
    const double* const values = tree.outcomes.data() + k;
    for (std::size_t row = 0; row < leaves.size(); ++row) sums[row] += scale * values[leaves[row] * width];
  }
}

/// Splits each sum, which starts at its `baseline` and adds `factor` times each tree's value.
auto shapley_split(std::span<const Tree> all, const RowWalk& walk, std::span<const double> baseline,
                   double factor) {
  return [=, &walk](std::size_t sum, std::span<double> contributions) {
    double expected = baseline[sum];
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool has_every_sum = all[i].values_of(0).size() > 1;
      if (!has_every_sum && i % baseline.size() != sum) continue;
      expected += add_shapley_values(all[i], walk.turns(i), has_every_sum ? sum : 0, factor, contributions);
    }
    return expected;
  };
}

void normalise(std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
}

}  // namespace

struct TreeEnsemble::State {
  std::vector<Tree> trees;
  std::vector<CompiledTree> compiled;
  std::vector<std::size_t> level_counts;  // For each input column.
  std::size_t sum_count;
  // Made for the first Predictor, so that a model with none does not pay for it.
  mutable std::once_flag is_flattened = {};
  mutable FlatTrees flat = {};

  RowWalk& plan_walk(RowPlan& plan) const {
    std::call_once(is_flattened, [this] { flat = FlatTrees{compiled, level_counts}; });
    return plan.keep(RowWalk{compiled, flat, plan.inputs()});
  }
};

TreeEnsemble::TreeEnsemble(std::vector<Tree> trees, const Schema& inputs, std::size_t sum_count) {
  std::vector<CompiledTree> compiled(trees.size());
  parallel_for(trees.size(), [&](std::size_t i) {
    if (const std::string_view unmet = unmet_expectation(trees[i], inputs, sum_count); !unmet.empty()) {
      throw DataError{"the tree at index {} is not well formed; expected {}", i, unmet};
    }
    compiled[i] = CompiledTree{trees[i], inputs};
  });
  std::vector<std::size_t> level_counts;
  for (const Field& field : inputs.fields()) level_counts.push_back(field.levels.size());
  state_ = std::make_shared<State>(std::move(trees), std::move(compiled), std::move(level_counts), sum_count);
}

std::span<const Tree> TreeEnsemble::trees() const { return state_->trees; }

std::size_t TreeEnsemble::sum_count() const { return state_->sum_count; }

void TreeEnsemble::add_to(std::span<double> sums, const Table& table, std::size_t first, std::size_t count,
                          double scale) const {
  const auto& [all, compiled, level_counts, sum_count, is_flattened, flat] = *state_;
  const std::size_t rows = table.rows();
  if (first > all.size() || count > all.size() - first) {
    throw OptionError{"{} trees from index {} were asked for, but there are {}", count, first, all.size()};
  }
  if (sums.size() != rows * sum_count || table.columns().size() != level_counts.size()) {
    throw DataError{"found {} columns and {} sums; expected {} and {}", table.columns().size(), sums.size(),
                    level_counts.size(), rows * sum_count};
  }
  if (rows == 0) return;

  const auto chosen = std::span{compiled}.subspan(first, count);
  const std::vector<Slot> slots = slots_read(chosen, level_counts.size());
  // Small trees stay in the cache, so there the rows are the ones to keep in it.
  const bool are_small = std::ranges::all_of(chosen, &CompiledTree::is_all_crown);
  const std::size_t block = rows_per_block(rows);
  const std::size_t step = are_small ? 128 : block;
  parallel_for(block_count(rows, block), 8 * rows * count, [&](std::size_t position) {
    const std::size_t begin = position * block;
    const std::size_t size = std::min(block, rows - begin);
    const SlotCells cells{table, level_counts, slots, begin, size};
    const Buffer<std::uint32_t> room{std::min(step, size)};
    const Buffer<std::uint32_t> scratch{scratch_for(room.size())};
    for (std::size_t done = 0; done < size; done += step) {
      const std::span leaves = room.span(0, std::min(step, size - done));
      for (std::size_t i = first; i < first + count; ++i) {
        find_leaves(compiled[i], cells.starts(), done, leaves, scratch.data());
        const std::size_t sum = compiled[i].width == 1 ? i % sum_count : 0;
        add_values(compiled[i], leaves, scale, &sums[sum * rows + begin + done], rows);
      }
    }
  });
}

Array<double> TreeEnsemble::mean(const Table& table) const {
  const std::size_t count = trees().size();
  Buffer<double> sums{table.rows() * sum_count()};
  std::ranges::fill(sums, 0);
  add_to(sums, table, 0, count, sum_scale(count));
  divide_by_count(sums, count);
  return sums;
}

std::span<double> TreeEnsemble::plan_sums(RowPlan& plan, std::span<const double> baseline) const {
  const std::span<double> sums = plan.room(sum_count());
  RowWalk& walk = state_->plan_walk(plan);
  plan.add([=, &walk] {
    std::ranges::copy(baseline, sums.begin());
    walk.add_to(sums, 1);
  });
  plan.explain_by(
      {shapley_split(trees(), walk, baseline, 1), plan.model().kind() == Kind::classifier ? sums.size() : 0});
  return sums;
}

void TreeEnsemble::plan_mean(RowPlan& plan) const {
  const std::span<double> sums = plan.room(sum_count());
  const auto count = static_cast<double>(trees().size());
  RowWalk& walk = state_->plan_walk(plan);
  plan.add([=, &walk, walked = trees().size()] {
    std::ranges::fill(sums, 0);
    walk.add_to(sums, sum_scale(walked));
    divide_by_count(sums, walked);
  });
  plan.explain_by({shapley_split(trees(), walk, plan.room(sums.size()), 1 / count)});
  plan.give(sums);
}

std::vector<double> TreeEnsemble::importances(Weighing weighing) const {
  std::vector<double> shares(state_->level_counts.size());
  for (const Tree& tree : trees()) {
    double total = 0;
    for (const TreeNode& node : tree.nodes) total += node.is_leaf() ? 0 : node.gain;
    if (total <= 0) continue;
    for (const TreeNode& node : tree.nodes) {
      if (!node.is_leaf()) shares[node.column] += node.gain / (weighing == Weighing::equally ? total : 1);
    }
  }
  normalise(shares);
  return shares;
}

}  // namespace cauce
