#include "trees/level_order.hpp"

namespace cauce::trees {

void LevelOrder::find(const NodeRows& node, const Rank* codes, std::size_t known_levels,
                      std::uint32_t plane) {
  const std::span<const Sample> samples = node.samples;
  rows_ = samples.size();
  if (positions_.size() <= known_levels) positions_.resize(known_levels + 1, missing_rank);
  levels_.assign(std::min(known_levels + 1, rows_), {});
  means_.assign(levels_.size(), 0);

  const bool is_regression = node.impurity == Impurity::squared_error;
  Rank count = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto [row, label, weight] = samples[i];
    const Rank code = codes[i];
    const Rank position = std::min(positions_[code + 1], count);
    positions_[code + 1] = keys_[i] = position;
    count += position == count ? 1 : 0;
    levels_[position].code = static_cast<Code>(code);
    levels_[position].weight += weight;
    means_[position] += is_regression ? node.deviations[i] : weight * static_cast<int>(label == plane);
  }
  levels_.resize(count);
  means_.resize(count);
  for (std::size_t position = 0; position < count; ++position) {
    positions_[levels_[position].code + 1] = missing_rank;
    means_[position] /= levels_[position].weight;
  }
}

Rank* LevelOrder::key_by_mean(const NodeRows& node, const Rank* codes, std::size_t known_levels,
                              std::uint32_t plane) {
  find(node, codes, known_levels, plane);
  sorted_.resize(std::max(sorted_.size(), means_.size()));
  for (Rank key = 0; const Entry entry : sort_values(means_, sorted_.data()))
    levels_[position_of(entry)].key = key++;
  for (Rank& key : keys_.span(0, rows_)) key = levels_[key].key;
  return keys_.data();
}

std::vector<Code> LevelOrder::list_lighter_side(Cut& cut) {
  double lower_less_upper = 0;
  for (const Level& level : levels_) lower_less_upper += level.key <= cut.key ? level.weight : -level.weight;
  const auto goes_left = [lower_is_left = lower_less_upper <= 0, last = cut.key](Rank key) {
    return (key <= last) == lower_is_left;
  };
  for (Rank& key : keys_.span(0, rows_)) key = goes_left(key) ? 0 : 1;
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

}  // namespace cauce::trees
