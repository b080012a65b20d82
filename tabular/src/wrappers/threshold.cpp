#include <cauce/core/error.hpp>

#include <algorithm>
#include <numeric>

#include "wrapped.hpp"

namespace cauce {
namespace {

/// The weight of some rows, by their true class.
struct Tally {
  double positive = 0;
  double negative = 0;

  void add(const ScoredRow& row) { (row.is_positive ? positive : negative) += row.weight; }
};

/// A number that rises with the metric, if the `chosen` rows are called positive.
double merit(ThresholdGoal metric, const Tally& chosen, const Tally& all) {
  if (metric == ThresholdGoal::accuracy) return chosen.positive - chosen.negative;
  if (metric == ThresholdGoal::f1)
    return chosen.positive / (chosen.positive + chosen.negative + all.positive);
  return chosen.positive * all.negative - chosen.negative * all.positive;
}

/// Tries every cut, and takes the middle of the best gap between probabilities.
double best_threshold(std::vector<ScoredRow> rows, ThresholdGoal metric) {
  std::ranges::sort(rows, std::greater{}, &ScoredRow::score);
  Tally all;
  for (const ScoredRow& row : rows) all.add(row);
  Tally chosen;
  double best = 1;
  double best_merit = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    chosen.add(rows[i]);
    const bool is_last = i + 1 == rows.size();
    if ((!is_last && rows[i + 1].score == rows[i].score) || merit(metric, chosen, all) <= best_merit)
      continue;
    best_merit = merit(metric, chosen, all);
    best = is_last ? 0 : std::midpoint(rows[i].score, rows[i + 1].score);
  }
  return best;
}

std::size_t class_for(const ThresholdClassifier::Learned& learned, double probability) {
  return probability >= learned.threshold ? learned.positive : 1 - learned.positive;
}

}  // namespace

Traits ThresholdClassifier::traits() const { return wrapper_traits(estimator, !threshold); }

void ThresholdClassifier::declare(Options& options) {
  options.add("threshold", threshold, at_least(0).up_to(1),
              "The least probability of a positive; none tunes it");
  options.add("metric", metric, {"balanced_accuracy", "f1", "accuracy"}, "What tuning maximises");
  folds.declare(options);
  options.add_parts(estimator.parts);
}

Names ThresholdClassifier::inputs(const Table& features) const {
  return classifier_in(estimator, name).inputs(features);
}

ThresholdClassifier::Learned ThresholdClassifier::learn(const Task& task) const {
  const Part& part = classifier_in(estimator, name);
  const Dictionary& labels = task.labels().classes.names();
  if (labels.size() != 2)
    throw DataError{"a threshold parts two classes, but '{}' has {}", task.roles().target, labels.size()};
  const std::size_t positive = labels[0] == task.roles().positive ? 0 : 1;
  return {{{part.name, part.step.fit(part.select(task))}},
          threshold ? *threshold
                    : best_threshold(std::move(held_out_scores(part, task, folds)[positive]), metric),
          positive};
}

Rows ThresholdClassifier::Learned::choose(const Array<double>& outputs) const {
  Rows chosen(outputs.size() / 2);
  std::ranges::transform(outputs.slice(positive * chosen.size(), chosen.size()), chosen.begin(),
                         [this](double probability) { return class_for(*this, probability); });
  return chosen;
}

void ThresholdClassifier::Learned::plan_row(RowPlan& plan) const {
  plan.forward(parts.front().model, plan.inputs());
  plan.choose_by([this](std::span<const double> outputs) { return class_for(*this, outputs[positive]); });
}

Table ThresholdClassifier::Learned::statistics(const Signature& signature) const {
  return {{"positive", signature.classes.values().slice(positive, 1)},
          {"threshold", Column::of_numbers({threshold})}};
}

void ThresholdClassifier::Learned::save(ArchiveWriter& archive) const {
  archive.put_parts(parts);
  archive.put("threshold", threshold);
  archive.put("positive", positive);
}

ThresholdClassifier::Learned ThresholdClassifier::Learned::load(const ArchiveReader& archive,
                                                                const Signature& signature) {
  const auto positive = archive.get<std::size_t>("positive");
  archive.require(signature.classes.size() == 2 && positive < 2, "the positive class is one of two");
  return {load_classifier(archive, signature), archive.get<double>("threshold"), positive};
}

}  // namespace cauce
