#include "trees/splitter.hpp"

#include <cauce/core/parallel.hpp>

#include <cmath>

namespace cauce::trees {
namespace {

/// With more than two classes no one order of the levels is sure to hold the best split, so several are
/// tried.
constexpr std::size_t most_level_orders = 8;

template <class Cell>
void gather_keys(std::span<const Sample> samples, const Cell* cells, Rank* keys) {
  for (std::size_t i = 0; i < samples.size(); ++i) keys[i] = static_cast<Rank>(cells[samples[i].row]);
}

double number_at(const Column& column, std::size_t row) {
  double cell = 0;
  return column.numbers(row, {&cell, 1}).front();
}

}  // namespace

TrainingSet::TrainingSet(const Table& table, Targets outcomes, Effort how)
    : features(table.columns().size()), targets{std::move(outcomes)}, effort{how} {
  parallel_for(features.size(), 8 * features.size() * table.rows(), [&](std::size_t position) {
    Feature& feature = features[position];
    feature.column = as_numeric(table[position]);
    if (has_levels(feature.column.type())) return;
    if (effort == Effort::random) {
      feature.values = feature.column.numbers();
    } else {
      feature.ranks = ranks_of(feature.column);
    }
  });
}

Splitter::Splitter(const TrainingSet& set, std::size_t capacity, std::size_t min_rows)
    : set_{&set},
      min_rows_{min_rows},
      room_{capacity, std::max<std::size_t>(set.targets.classes, 2)},
      spare_samples_{capacity},
      cells_{set.effort == Effort::random ? capacity : 0} {}

Choice Splitter::choose(const NodeRows& node, const NodeRandom& random, std::uint32_t column,
                        double to_beat) {
  const ColumnType type = set_->features[column].column.type();
  const bool is_coarse = set_->effort == Effort::coarse && !has_levels(type);
  const Cuts cuts = type == ColumnType::one_hot ? Cuts::one_key : (is_coarse ? Cuts::coarse : Cuts::every);

  const std::size_t planes = node.planes.size();
  const bool has_many_orders = type == ColumnType::category && planes > 2;
  const std::size_t first = has_many_orders ? random.for_cut(column).below(planes) : 1;
  const std::size_t orders =
      has_many_orders && set_->effort == Effort::exact ? std::min(planes, most_level_orders) : 1;
  Choice best;
  for (std::size_t order = first; order < first + orders; ++order) {
    Choice choice{.cut = {}, .column = column, .plane = node.planes[order < planes ? order : order - planes]};
    write_keys(node, random, choice);
    choice.cut = best_cut(node, room_, cuts, min_rows_, std::max(to_beat, best.cut.score));
    if (choice.is_found()) best = choice;
  }
  return best;
}

void Splitter::write_keys(const NodeRows& node, const NodeRandom& random, const Choice& choice) {
  const auto& [column, ranks, values] = set_->features[choice.column];
  if (column.type() == ColumnType::category) {
    find_levels(node, column, choice.plane);
    key_by_level(node, random.for_cut(choice.column));
  } else if (column.type() == ColumnType::one_hot) {
    gather_keys(node.samples, column.codes().data(), room_.keys.data());
  } else if (set_->effort == Effort::random) {
    key_by_drawn_threshold(node, values.data(), random.for_cut(choice.column));
  } else {
    gather_keys(node.samples, ranks.data(), room_.keys.data());
  }
}

void Splitter::key_by_drawn_threshold(const NodeRows& node, const double* values, Random random) {
  const std::span<const Sample> samples = node.samples;
  double* const cells = cells_.data();
  double low = above_all;
  double high = -above_all;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double cell = values[samples[i].row];
    cells[i] = cell;
    low = cell < low ? cell : low;
    high = cell > high ? cell : high;
  }
  const double drawn = std::lerp(low, high, random.uniform());
  const double threshold = drawn_threshold_ = drawn < high ? drawn : low;
  Rank* const keys = room_.keys.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    keys[i] = static_cast<Rank>(cells[i] > threshold) - static_cast<Rank>(std::isnan(cells[i]));
  }
}

/// Lists the node's levels with their means, and writes each row's position in that list as its key.
void Splitter::find_levels(const NodeRows& node, const Column& column, std::uint32_t plane) {
  const std::span<const Sample> samples = node.samples;
  const std::size_t known = column.levels().size() + 1;
  if (position_of_level_.size() < known) position_of_level_.resize(known, missing_rank);
  levels_.assign(std::min(known, samples.size()), {});
  level_means_.assign(levels_.size(), 0);

  const Code* const codes = column.codes().data();
  const bool is_regression = node.impurity == Impurity::squared_error;
  Rank count = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto [row, label, weight] = samples[i];
    const Code code = codes[row];
    const Rank position = std::min(position_of_level_[code + 1], count);
    position_of_level_[code + 1] = room_.keys[i] = position;
    count += position == count ? 1 : 0;
    levels_[position].code = code;
    levels_[position].weight += weight;
    level_means_[position] += is_regression ? node.deviations[i] : weight * static_cast<int>(label == plane);
  }
  levels_.resize(count);
  level_means_.resize(count);
  for (std::size_t position = 0; position < count; ++position) {
    position_of_level_[levels_[position].code + 1] = missing_rank;
    level_means_[position] /= levels_[position].weight;
  }
}

/// Keys the rows by the order of their levels' means, or by which side of a random cut their levels fall on.
void Splitter::key_by_level(const NodeRows& node, Random random) {
  const bool is_drawn = set_->effort == Effort::random;
  if (is_drawn) std::ranges::generate(level_means_, [&] { return random.uniform(); });
  const std::size_t last_on_left = random.below(levels_.size() - 1);
  for (Rank order = 0; const Entry entry : sort_values(level_means_, room_.wide_keys.data())) {
    levels_[position_of(entry)].key = is_drawn ? static_cast<Rank>(order > last_on_left) : order;
    ++order;
  }
  for (Rank& key : room_.keys.span(0, node.samples.size())) key = levels_[key].key;
}

double Splitter::threshold_of(const NodeRows& node, const Choice& choice) {
  const auto [below, above] = rows_around(room_, node.samples.size(), choice.cut.key);
  if (above == node.samples.size()) return above_all;
  if (set_->effort == Effort::random) return drawn_threshold_;
  const Column& column = set_->features[choice.column].column;
  return threshold_between(number_at(column, node.samples[below].row),
                           number_at(column, node.samples[above].row));
}

/// Makes the lighter side the left one and lists its levels, so that all others follow most of the rows.
std::vector<Code> Splitter::list_lighter_side(const NodeRows& node, Cut& cut) {
  double lower_weight = 0;
  for (const Level& level : levels_) lower_weight += level.key <= cut.key ? level.weight : 0;
  const bool lower_goes_left = 2 * lower_weight <= node.weight;
  const auto goes_left = [&, last = cut.key](Rank key) { return (key <= last) == lower_goes_left; };
  for (Rank& key : room_.keys.span(0, node.samples.size())) key = goes_left(key) ? 0 : 1;
  cut.key = 0;

  std::vector<Code> codes;
  for (const Level& level : levels_) {
    if (level.code == missing_code) {
      cut.saw_missing = true;
      cut.missing_left = goes_left(level.key);
    } else if (goes_left(level.key)) {
      codes.push_back(level.code);
    }
  }
  std::ranges::sort(codes);
  return codes;
}

std::size_t Splitter::apply(Choice choice, const NodeRows& node, const NodeRandom& random,
                            std::span<Sample> samples, Tree& tree) {
  write_keys(node, random, choice);
  TreeNode& test = tree.nodes.back();
  Cut& cut = choice.cut;
  Rank lowest_on_left = 0;
  switch (set_->features[choice.column].column.type()) {
    case ColumnType::category:
      test.level_set = add_level_set(tree, list_lighter_side(node, cut));
      break;
    case ColumnType::one_hot:
      test.level_set = add_level_set(tree, {static_cast<Code>(cut.key)});
      lowest_on_left = cut.key;
      cut.saw_missing = true;  // No level is a value like any other, and goes right.
      break;
    default:
      test.threshold = threshold_of(node, choice);
  }
  test.column = choice.column;
  test.missing_left = cut.missing_left;
  test.saw_missing = cut.saw_missing;

  // The keys that go left are one range, if it may start at the missing key and wrap around.
  const Rank first = cut.missing_left ? missing_rank : lowest_on_left;
  return part(samples, spare_samples_.data(),
              [keys = room_.keys.data(), first, span = cut.key - first](std::size_t i, const Sample&) {
                return keys[i] - first <= span;
              });
}

}  // namespace cauce::trees
