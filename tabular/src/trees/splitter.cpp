#include "trees/splitter.hpp"

#include <cauce/core/parallel.hpp>

#include <array>
#include <cmath>

namespace cauce::trees {
namespace {

/// With more than two classes no one order of the levels is sure to hold the best split, so several are
/// tried.
constexpr std::size_t most_level_orders = 8;

/// Each level may pick its side, so a category of many levels fits noise and would win most small nodes. In a
/// forest it must make up for that, with a little to spare.
constexpr double handicap_per_level = 1.2;

std::size_t key_stride(std::size_t rows) {
  return (block_count(rows, KeySearch::padding) + 1) * KeySearch::padding;
}

// One pass over a node's rows gathers several columns, but fewer where that would take much memory.
constexpr std::size_t most_columns_per_pass = 16;
constexpr std::size_t most_rows_for_those = 1 << 17;
constexpr std::size_t columns_per_large_pass = 6;

std::size_t columns_per_pass(std::size_t rows) {
  if (rows <= 4) return 2;  // One of the first is likely to be perfect.
  return rows <= most_rows_for_those ? most_columns_per_pass : columns_per_large_pass;
}

std::size_t key_capacity(std::size_t rows) {
  return std::max(columns_per_large_pass * key_stride(rows),
                  most_columns_per_pass * key_stride(std::min(rows, most_rows_for_those)));
}

/// Writes the samples' keys column after column, `key_stride` apart.
template <class Key>
void gather_keys(std::span<const Sample> samples, const Key* table, std::size_t row_stride,
                 std::span<const std::uint32_t> columns, Rank* keys, std::size_t key_stride) {
  constexpr std::size_t rows_per_tile = 16;
  constexpr std::size_t rows_ahead = 48;
  const auto [lowest, highest] = std::ranges::minmax(columns);
  std::array<const Key*, rows_per_tile> rows;
  for (std::size_t begin = 0; begin < samples.size(); begin += rows_per_tile) {
    // The last tile is filled up with the last row, which the keys' padding has room for.
    for (std::size_t i = 0; i < rows_per_tile; ++i)
      rows[i] = table + samples[std::min(begin + i, samples.size() - 1)].row * row_stride;
    if (begin + rows_ahead + rows_per_tile <= samples.size()) {
      for (const Sample& later : samples.subspan(begin + rows_ahead, rows_per_tile)) {
        __builtin_prefetch(table + later.row * row_stride + lowest);
        __builtin_prefetch(table + later.row * row_stride + highest);
      }
    }
    for (Rank* next = keys + begin; const std::size_t column : columns) {
      for (std::size_t i = 0; i < rows_per_tile; ++i) next[i] = Rank{rows[i][column]} - 1;
      next += key_stride;
    }
  }
}

double number_at(const Column& column, std::size_t row) {
  double cell = 0;
  return column.numbers(row, {&cell, 1}).front();
}

}  // namespace

TrainingSet::TrainingSet(const Table& table, Targets outcomes, Effort how)
    : keys{table, how == Effort::random ? Keying::by_value
                                        : (how == Effort::coarse ? Keying::coarse : Keying::exact)},
      targets{std::move(outcomes)},
      effort{how} {
  for (const NamedColumn& named : table.columns()) columns.push_back(as_numeric(named.column));
}

Splitter::Splitter(const TrainingSet& set, std::size_t capacity, std::size_t min_rows)
    : set_{&set},
      min_rows_{min_rows},
      room_{capacity, std::max<std::size_t>(set.targets.classes, 2)},
      levels_{capacity},
      spare_samples_{capacity},
      keys_{key_capacity(capacity)} {}

void Splitter::gather(const NodeRows& node, std::span<const std::uint32_t> columns) {
  const KeyTable& table = set_->keys;
  gathered_ = columns;
  key_stride_ = key_stride(node.samples.size());
  if (table.narrow.size() == 0)
    return gather_keys(node.samples, table.wide.data(), table.row_stride, columns, keys_.data(), key_stride_);
  gather_keys(node.samples, table.narrow.data(), table.row_stride, columns, keys_.data(), key_stride_);
  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (table.is_merged[columns[position]] != 0) unmerge(node, position);
  }
}

/// If all the rows share one merged key, their values are ranked afresh, so that they can still be told
/// apart.
void Splitter::unmerge(const NodeRows& node, std::size_t position) {
  const std::span keys{keys_of(position), node.samples.size()};
  if (keys.front() == missing_rank || std::ranges::adjacent_find(keys, std::not_equal_to{}) != keys.end())
    return;
  const Buffer<double> values{keys.size()};
  for (std::size_t i = 0; i < keys.size(); ++i)
    values[i] = number_at(set_->columns[gathered_[position]], node.samples[i].row);
  for (const Entry entry : sort_values(values, room_.wide_keys.data()))
    keys[position_of(entry)] = rank_of(entry);
}

Choice Splitter::choose(const NodeRows& node, const NodeRandom& random,
                        std::span<const std::uint32_t> columns) {
  const std::size_t per_pass = columns_per_pass(node.samples.size());
  Choice best;
  for (; !columns.empty(); columns = columns.subspan(gathered_.size())) {
    gather(node, columns.first(std::min(columns.size(), per_pass)));
    for (std::size_t position = 0; position < gathered_.size(); ++position) {
      try_column(node, random, position, best);
      if (best.cut.score >= node.perfect_score) return best;
    }
  }
  return best;
}

void Splitter::try_column(const NodeRows& node, const NodeRandom& random, std::size_t position,
                          Choice& best) {
  const std::uint32_t column = gathered_[position];
  const ColumnType type = set_->columns[column].type();
  KeySearch search{.keys = keys_of(position), .cuts = Cuts::every, .drawn_share = 0, .min_rows = min_rows_};
  if (type == ColumnType::one_hot) {
    search.cuts = Cuts::one_key;
  } else if (set_->effort == Effort::random) {
    search.cuts = Cuts::drawn;
    search.drawn_share = random.for_cut(column, 0).uniform();
  } else if (set_->effort == Effort::coarse && type != ColumnType::category) {
    search.cuts = Cuts::coarse;
  }
  if (type == ColumnType::category) return try_levels(node, random, column, search, best);
  if (const Cut cut = best_cut(node, search, room_, best.cut.score); cut.score > no_score)
    best = {cut, column};
}

void Splitter::try_levels(const NodeRows& node, const NodeRandom& random, std::uint32_t column,
                          KeySearch search, Choice& best) {
  const bool is_exact = set_->effort == Effort::exact;
  const Rank* const codes = search.keys;
  const std::size_t planes = node.planes.size();
  const std::size_t first = planes > 2 ? random.for_cut(column, 1).below(planes) : 1;
  const std::size_t orders = planes > 2 && is_exact ? std::min(planes, most_level_orders) : 1;
  for (std::size_t order = first; order < first + orders; ++order) {
    const std::uint32_t plane = node.planes[order < planes ? order : order - planes];
    search.keys = levels_.key_by_mean(node, codes, set_->columns[column].levels().size(), plane);
    const double extra_levels = std::max(static_cast<double>(levels_.size()) - 2, 0.0);
    const double handicap = is_exact ? 0 : handicap_per_level * extra_levels * node.chance_score();
    Cut cut = best_cut(node, search, room_, no_score);
    cut.score -= handicap;
    if (cut.score > best.cut.score) best = {cut, column, plane, handicap};
  }
}

std::size_t Splitter::apply(Choice choice, const NodeRows& node, const NodeRandom& random,
                            std::span<Sample> samples, Tree& tree) {
  if (std::ranges::find(gathered_, choice.column) == gathered_.end()) gather(node, {&choice.column, 1});
  Rank* keys = keys_of(std::ranges::find(gathered_, choice.column) - gathered_.begin());
  gathered_ = {};

  TreeNode& test = tree.nodes.back();
  Cut& cut = choice.cut;
  Rank lowest_on_left = 0;
  if (const ColumnType type = set_->columns[choice.column].type(); type == ColumnType::category) {
    keys = levels_.key_by_mean(node, keys, set_->columns[choice.column].levels().size(), choice.plane);
    test.level_set = add_level_set(tree, levels_.list_lighter_side(cut));
  } else if (type == ColumnType::one_hot) {
    test.level_set = add_level_set(tree, {static_cast<Code>(cut.key)});
    lowest_on_left = cut.key;
    cut.saw_missing = true;  // No level is a value like any other, and goes right.
  } else {
    note_gap(node, choice, keys, random, tree);
  }
  test.column = choice.column;
  test.missing_left = cut.missing_left;
  test.saw_missing = cut.saw_missing;

  // The keys that go left are one range, if it may start at the missing key and wrap around.
  const Rank first = cut.missing_left ? missing_rank : lowest_on_left;
  return part(samples, spare_samples_.data(),
              [keys, first, span = cut.key - first](std::size_t i, const Sample&) {
                return keys[i] - first <= span;
              });
}

void Splitter::note_gap(const NodeRows& node, const Choice& choice, Rank* keys, const NodeRandom& random,
                        Tree& tree) {
  const std::span<const Sample> samples = node.samples;
  auto [low, high, are_alone] = rows_around(keys, samples.size(), choice.cut.key);
  if (high == samples.size()) {
    tree.nodes.back().threshold = above_all;
    return;
  }
  if (!are_alone && set_->keys.is_merged[choice.column] != 0) {
    const auto value = [&](std::size_t i) { return number_at(set_->columns[choice.column], samples[i].row); };
    const Rank low_key = keys[low];
    const Rank high_key = keys[high];
    for (std::size_t i = std::min(low, high); i < samples.size(); ++i) {
      if (keys[i] == low_key && value(i) > value(low)) low = i;
      if (keys[i] == high_key && value(i) < value(high)) high = i;
    }
  }
  const auto share = static_cast<float>(random.for_cut(choice.column, 2).uniform());
  gaps_.push_back(
      {static_cast<std::uint32_t>(tree.nodes.size() - 1), samples[low].row, samples[high].row, share});
}

void Splitter::set_thresholds(Tree& tree) {
  for (const auto [index, low_row, high_row, share] : std::exchange(gaps_, {})) {
    TreeNode& node = tree.nodes[index];
    const double low = number_at(set_->columns[node.column], low_row);
    const double high = number_at(set_->columns[node.column], high_row);
    node.threshold = threshold_between(low, high);
    if (set_->effort != Effort::random) continue;
    if (const double drawn = std::lerp(low, high, double{share}); drawn < high) node.threshold = drawn;
  }
}

}  // namespace cauce::trees
