#include <cauce/core/categories.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/reduction.hpp>

#include <numeric>

#include "cell_maps.hpp"
#include "column_statistics.hpp"
#include "known_levels.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

/// Measures the share of a feature's variance that the target explains.
class Association {
 public:
  explicit Association(const Task& task) : weights_{task.weights()} {
    const Column& target = task.target();
    if (task.roles().problem == Problem::classification) {
      labels_ = Column::of_codes(task.labels().codes, task.labels().classes.names());
      class_weights_ = level_totals(labels_, weights_);
    } else if (const Moments moments = moments_of(target, weights_); !moments.is_constant()) {
      standard_target_ = rescaled(target, moments.mean, moments.deviation, 0).numbers();
    }
  }

  double f_statistic(const Column& feature) const {
    const Moments moments = moments_of(feature, weights_);
    if (moments.is_constant()) return 0;
    const Array<double> values = feature.numbers();
    const auto pull = [&, factor = 1 / moments.deviation](std::size_t row) {
      return (values[row] - moments.mean) * factor * (weights_.empty() ? 1 : weights_[row]);
    };
    double explained = 0;
    if (class_weights_.empty()) {
      for (std::size_t row = 0; row < standard_target_.size(); ++row)
        explained += pull(row) * standard_target_[row];
      explained = std::pow(explained / moments.weight, 2);
    } else {
      std::vector<double> sums(class_weights_.size());
      for (std::size_t row = 0; const Code label : labels_.codes()) sums[label] += pull(row++);
      for (std::size_t k = 0; k < sums.size(); ++k)
        explained += sums[k] * sums[k] / (class_weights_[k] * moments.weight);
    }
    const double terms = std::max<std::size_t>(class_weights_.size(), 2) - 1;
    return explained / std::max(1 - explained, 0x1p-52) * std::max(moments.weight - terms - 1, 1.0) / terms;
  }

 private:
  Array<double> weights_;
  Column labels_;
  std::vector<double> class_weights_;
  Array<double> standard_target_;
};

/// The new code of no level, and then of each level.
std::vector<Code> kept_slots(std::span<const std::uint8_t> kept) {
  std::vector<Code> slots{missing_code};
  for (Code next = 0; const std::uint8_t is_kept : kept)
    slots.push_back(is_kept != 0 ? next++ : missing_code);
  return slots;
}

Column with_kept_levels(const Column& column, std::span<const std::uint8_t> kept) {
  Names levels;
  for (std::size_t level = 0; level < kept.size(); ++level) {
    if (kept[level] != 0) levels.push_back(column.levels()[level]);
  }
  return Column::of_one_hot(looked_up<Code>(column, kept_slots(kept), missing_code),
                            Dictionary{std::move(levels)});
}

}  // namespace

void VarianceThreshold::declare(Options& options) {
  options.add("threshold", threshold, at_least(0), "The variance that a feature must exceed");
}

Selection VarianceThreshold::learn(const Task& task) const {
  std::vector<double> variances;
  std::vector<std::uint8_t> kept;
  const auto measure = [&](const NamedColumn& named) { return moments_of(named.column, task.weights()); };
  for (const Moments& moments : per_column(expand_one_hot(task.features()), measure)) {
    variances.push_back(std::min(moments.deviation * moments.deviation, std::numeric_limits<double>::max()));
    kept.push_back(!moments.is_constant() && moments.deviation > std::sqrt(threshold) ? 1 : 0);
  }
  if (std::ranges::count(kept, 1) == 0) throw DataError{"no feature has a variance above {}", threshold};
  return {std::move(variances), std::move(kept)};
}

void SelectKBest::declare(Options& options) { options.add("k", k, at_least(1), "How many features to keep"); }

Selection SelectKBest::learn(const Task& task) const {
  const Association association{task};
  std::vector<double> scores = per_column(expand_one_hot(task.features()), [&](const NamedColumn& named) {
    return association.f_statistic(named.column);
  });
  Rows best_first(scores.size());
  std::iota(best_first.begin(), best_first.end(), 0);
  std::ranges::stable_sort(best_first, std::greater{}, [&](std::size_t feature) { return scores[feature]; });
  std::vector<std::uint8_t> kept(scores.size());
  for (std::size_t i = 0; i < std::min(k, kept.size()); ++i) kept[best_first[i]] = 1;
  return {std::move(scores), std::move(kept)};
}

Table Selection::transform(const Table& table) const {
  std::vector<NamedColumn> columns;
  for (std::size_t first = 0; const auto& [name, column] : table.columns()) {
    const Array<std::uint8_t> own = kept.slice(first, column.feature_count());
    first += own.size();
    const std::size_t dropped = std::ranges::count(own, 0);
    if (dropped < own.size())
      columns.push_back({name, dropped == 0 ? column : with_kept_levels(column, own)});
  }
  return {std::move(columns), table.rows()};
}

void Selection::plan_row(RowPlan& plan) const {
  for (std::size_t first = 0; const CellRef& cell : plan.inputs()) {
    const Array<std::uint8_t> own = kept.slice(first, cell.number != nullptr ? 1 : cell.field->levels.size());
    first += own.size();
    const std::size_t dropped = std::ranges::count(own, 0);
    if (dropped < own.size())
      plan.give(dropped == 0 ? cell : looked_up<Code>(plan, cell, kept_slots(own), missing_code));
  }
}

Table Selection::statistics(const Signature& signature) const {
  return {{"feature", Column::of_names(signature.inputs.feature_names())},
          {"score", Column::of_numbers(scores)},
          {"kept", Column::of_integers(std::vector<std::int64_t>(kept.begin(), kept.end()))}};
}

void Selection::save(ArchiveWriter& archive) const {
  archive.put_array("scores", scores);
  archive.put_array("kept", kept);
}

Selection Selection::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t count = signature.inputs.feature_count();
  return {archive.finite_array("scores", count), archive.array<std::uint8_t>("kept", count)};
}

}  // namespace cauce
