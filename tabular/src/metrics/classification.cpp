// The metrics of predicted labels.
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "outcome_metrics.hpp"
#include "weighted_rows.hpp"

namespace cauce {
namespace {

/// True and predicted labels as codes into one sorted dictionary.
Outcomes paired(const Column& truth, const Column& predicted, Weights weights) {
  const WeightedRows rows{truth, weights};
  rows.require_complete(predicted, "predictions");
  if (is_numeric(truth.type()) != is_numeric(predicted.type())) {
    throw DataError{"the true labels have the type {}, but the predictions have the type {}",
                    to_string(truth.type()), to_string(predicted.type())};
  }
  const Column both = categorize(concat(truth, predicted));
  return {.labels = both.levels(),
          .truth = both.codes().slice(0, rows.size()),
          .predicted = both.codes().slice(rows.size(), rows.size()),
          .weights = {weights, nullptr}};
}

/// The weight of the rows that have a label, that are predicted as it, and both.
struct Tally {
  double actual = 0;
  double predicted = 0;
  double hits = 0;

  /// The ratio's numerator and denominator.
  std::pair<double, double> terms(Ratio ratio) const {
    if (ratio == Ratio::f1) return {2 * hits, actual + predicted};
    return {hits, ratio == Ratio::precision ? predicted : actual};
  }
};

struct Tallies {
  explicit Tallies(const Outcomes& outcomes) : by_label(outcomes.labels.size()) {
    const WeightedRows rows{outcomes.rows(), outcomes.weights};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double weight = rows.weight(row);
      by_label[outcomes.truth[row]].actual += weight;
      by_label[outcomes.predicted[row]].predicted += weight;
      by_label[outcomes.truth[row]].hits += outcomes.truth[row] == outcomes.predicted[row] ? weight : 0;
    }
    for (const auto& [actual, predicted, hits] : by_label)
      all = {all.actual + actual, all.predicted + predicted, all.hits + hits};
  }

  std::vector<Tally> by_label;
  Tally all;
};

double ratio_of(const Tally& tally, Ratio ratio, std::string_view label) {
  const auto [part, whole] = tally.terms(ratio);
  if (whole > 0) return part / whole;
  const bool is_precision = ratio == Ratio::precision;
  warn(fmt::format("no row {} '{}', so its {} counts as 0", is_precision ? "is predicted as" : "has", label,
                   is_precision ? "precision" : (ratio == Ratio::recall ? "recall" : "f1")));
  return 0;
}

double scoped_ratio(Ratio ratio, Outcomes outcomes, const ClassScope& scope) {
  const auto* label = std::get_if<std::string>(&scope);
  if (label == nullptr) return averaged_ratio(outcomes, ratio, std::get<Averaging>(scope));
  outcomes.positive = outcomes.labels.find(*label);
  if (outcomes.positive == missing_code)
    throw DataError{"no row has or is predicted as '{}'{}", *label,
                    suggestion(*label, outcomes.labels.levels())};
  return positive_ratio(outcomes, ratio);
}

}  // namespace

double accuracy(const Outcomes& outcomes) {
  return WeightedRows{outcomes.rows(), outcomes.weights}.mean(
      [&](std::size_t row) { return outcomes.truth[row] == outcomes.predicted[row]; });
}

double balanced_accuracy(const Outcomes& outcomes) {
  double recalls = 0;
  double classes = 0;
  for (const Tallies tallies{outcomes}; const Tally& tally : tallies.by_label) {
    if (tally.actual == 0) continue;
    recalls += tally.hits / tally.actual;
    ++classes;
  }
  return recalls / classes;
}

double positive_ratio(const Outcomes& outcomes, Ratio ratio) {
  return ratio_of(Tallies{outcomes}.by_label[outcomes.positive], ratio, outcomes.labels[outcomes.positive]);
}

double averaged_ratio(const Outcomes& outcomes, Ratio ratio, Averaging averaging) {
  const Tallies tallies{outcomes};
  if (averaging == Averaging::micro) return ratio_of(tallies.all, ratio, "");
  double sum = 0;
  double total = 0;
  for (std::size_t label = 0; label < tallies.by_label.size(); ++label) {
    const Tally& tally = tallies.by_label[label];
    const double share = averaging == Averaging::weighted ? tally.actual : tally.actual + tally.predicted > 0;
    if (share > 0) sum += share * ratio_of(tally, ratio, outcomes.labels[label]);
    total += share;
  }
  return sum / total;
}

double mcc(const Outcomes& outcomes) {
  const Tallies tallies{outcomes};
  double covariance = tallies.all.hits / tallies.all.actual;
  double true_variance = 1;
  double predicted_variance = 1;
  for (const Tally& tally : tallies.by_label) {
    const double actual = tally.actual / tallies.all.actual;
    const double predicted = tally.predicted / tallies.all.predicted;
    covariance -= actual * predicted;
    true_variance -= actual * actual;
    predicted_variance -= predicted * predicted;
  }
  const double variances = true_variance * predicted_variance;
  return variances > 0 ? covariance / std::sqrt(variances) : 0;
}

double accuracy(const Column& truth, const Column& predicted, Weights weights) {
  return accuracy(paired(truth, predicted, weights));
}

double balanced_accuracy(const Column& truth, const Column& predicted, Weights weights) {
  return balanced_accuracy(paired(truth, predicted, weights));
}

double precision(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights) {
  return scoped_ratio(Ratio::precision, paired(truth, predicted, weights), scope);
}

double recall(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights) {
  return scoped_ratio(Ratio::recall, paired(truth, predicted, weights), scope);
}

double f1(const Column& truth, const Column& predicted, const ClassScope& scope, Weights weights) {
  return scoped_ratio(Ratio::f1, paired(truth, predicted, weights), scope);
}

double mcc(const Column& truth, const Column& predicted, Weights weights) {
  return mcc(paired(truth, predicted, weights));
}

Table classification_report(const Column& truth, const Column& predicted, Weights weights) {
  const Outcomes outcomes = paired(truth, predicted, weights);
  const std::vector<Tally> tallies = Tallies{outcomes}.by_label;
  const auto column_of = [&](std::optional<Ratio> ratio) {
    std::vector<double> cells(tallies.size());
    for (std::size_t label = 0; label < cells.size(); ++label)
      cells[label] = ratio ? ratio_of(tallies[label], *ratio, outcomes.labels[label]) : tallies[label].actual;
    return Column::of_numbers(std::move(cells));
  };
  return {{"label", Column::of_names(outcomes.labels.levels())},
          {"precision", column_of(Ratio::precision)},
          {"recall", column_of(Ratio::recall)},
          {"f1", column_of(Ratio::f1)},
          {"support", column_of(std::nullopt)}};
}

ConfusionMatrix confusion_matrix(const Column& truth, const Column& predicted, Weights weights) {
  const Outcomes outcomes = paired(truth, predicted, weights);
  const std::size_t count = outcomes.labels.size();
  if (count > ConfusionMatrix::max_labels) {
    throw DataError{"found {} labels; a confusion matrix takes at most {}", count,
                    ConfusionMatrix::max_labels};
  }
  std::vector<double> counts(count * count);
  for (std::size_t row = 0; row < outcomes.rows(); ++row)
    counts[outcomes.truth[row] * count + outcomes.predicted[row]] += outcomes.weight(row);
  return {outcomes.labels, std::move(counts)};
}

double ConfusionMatrix::operator()(std::string_view truth, std::string_view predicted) const {
  const auto position = [this](std::string_view label) -> std::size_t {
    if (const Code code = labels.find(label); code != missing_code) return code;
    throw DataError{"the confusion matrix has no label '{}'{}", label, suggestion(label, labels.levels())};
  };
  return counts[position(truth) * labels.size() + position(predicted)];
}

Table ConfusionMatrix::table() const {
  const std::span<const std::string> names = labels.levels();
  std::vector<NamedColumn> columns{{"truth", Column::of_names(names)}};
  for (std::size_t predicted = 0; predicted < names.size(); ++predicted) {
    std::vector<double> cells(names.size());
    for (std::size_t truth = 0; truth < names.size(); ++truth)
      cells[truth] = counts[truth * names.size() + predicted];
    columns.push_back({"predicted_" + names[predicted], Column::of_numbers(std::move(cells))});
  }
  return Table{std::move(columns)};
}

}  // namespace cauce
