#include "trees/node_rows.hpp"

#include <cmath>
#include <numbers>

namespace cauce::trees {
namespace {

constexpr double rounding_margin = 1e-13;

// Neighbouring rows add to different copies of the totals, so that no sum waits for the one before it.
constexpr std::size_t copies = 4;

}  // namespace

NodeRows::NodeRows(const Targets& targets, Impurity measure, std::size_t capacity)
    : impurity{measure},
      planes{0, 1},
      totals(std::max<std::size_t>(targets.classes, 2)),
      deviations{measure == Impurity::squared_error ? capacity : 0},
      values(std::max<std::size_t>(targets.classes, 1)),
      targets_{&targets},
      partial_totals_(copies * targets.classes) {}

void NodeRows::load(std::span<const Sample> rows) {
  samples = rows;
  if (impurity == Impurity::squared_error) {
    load_numbers();
  } else {
    load_classes();
  }
}

void NodeRows::load_classes() {
  double* const partial = partial_totals_.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    partial[samples[i].label * copies + i % copies] += samples[i].weight;
  }
  planes.resize(totals.size());
  std::size_t present = 0;
  double sum = 0;
  for (std::uint32_t label = 0; label < totals.size(); ++label) {
    double total = 0;
    for (std::size_t copy = 0; copy < copies; ++copy)
      total += std::exchange(partial[label * copies + copy], 0);
    totals[label] = total;
    sum += total;
    planes[present] = label;
    present += total > 0 ? 1 : 0;
  }
  planes.resize(present);
  weight = sum;
  is_pure = present == 1;
  for (std::size_t label = 0; label < totals.size(); ++label) values[label] = totals[label] / sum;
  if (is_pure) return;

  const bool is_gini = impurity == Impurity::gini;
  unsplit_score_ = 0;
  for (const std::uint32_t label : planes) {
    unsplit_score_ += totals[label] * (is_gini ? values[label] : std::log(values[label]));
  }
  perfect_score = (is_gini ? weight : 0) - rounding_margin * weight;
  gain_per_score_ = is_gini ? 1 : std::numbers::log2e;
}

void NodeRows::load_numbers() {
  const double* const targets = targets_->values.data();
  double* const cells = deviations.data();
  double low = targets[samples.front().row];
  double high = low;
  double total = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double target = targets[samples[i].row];
    cells[i] = target;
    low = std::min(low, target);
    high = std::max(high, target);
    total += samples[i].weight;
  }
  weight = totals[0] = total;
  values[0] = low;
  is_pure = low == high;
  if (is_pure) return;

  // Each node has its own unit and centre, so that tiny differences count beside huge values elsewhere.
  const double unit = unit_for(std::max(-low, high));
  const double scale = 1 / unit;
  double sum = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) sum += samples[i].weight * (cells[i] * scale);
  const double mean = sum / total;
  values[0] = std::clamp(mean * unit, low, high);

  double remainder = 0;
  double squares = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double deviation = cells[i] * scale - mean;
    const double weighted = samples[i].weight * deviation;
    cells[i] = weighted;
    remainder += weighted;
    squares += weighted * deviation;
  }
  totals[1] = remainder;
  unsplit_score_ = remainder * remainder / total;
  perfect_score = squares * (1 - rounding_margin);
  gain_per_score_ = (unit / targets_->unit) * (unit / targets_->unit);
}

}  // namespace cauce::trees
