// The metrics and curves of probabilities and scores.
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

double checked_probability(double given, std::size_t row) {
  if (given >= 0 && given <= 1) return given;
  throw DataError{"row index {} has the probability {}; expected 0 to 1", row, given};
}

double surprise(double probability) {
  constexpr double floor = std::numeric_limits<double>::epsilon();
  return -std::log(std::clamp(probability, floor, 1 - floor));
}

/// One label against the rest.
struct Contest {
  Contest(const Outcomes& outcomes, Code label)
      : rows{outcomes.rows(), outcomes.weights},
        truth{outcomes.truth},
        scores{outcomes.probabilities(label)},
        positive{label},
        name{outcomes.labels[label]} {}

  Contest(const Column& labels, const Column& given, std::string_view label, Weights weights)
      : rows{labels, weights}, name{label} {
    rows.require_complete(given, "scores");
    const Column coded = categorize(labels);
    truth = coded.codes();
    scores = given.numbers();
    positive = coded.levels().find(label);
    // Rows of one class may all be negative, but among two or more the label must be mistyped.
    if (positive == missing_code && coded.levels().size() > 1)
      throw DataError{"no row has the label '{}'{}", label, suggestion(label, coded.levels().levels())};
  }

  bool is_positive(std::size_t row) const { return truth[row] == positive; }

  WeightedRows rows;
  Array<Code> truth;
  Array<double> scores;
  Code positive = missing_code;
  std::string_view name;
};

/// The weight of the positive and negative rows whose score is at least the threshold.
struct Cut {
  double threshold = missing_number;
  double positives = 0;
  double negatives = 0;
};

/// A cut that takes no row, then one at each distinct score, from the highest down.
std::vector<Cut> cuts_of(const Contest& contest) {
  // A negative weight marks a negative row.
  std::vector<std::pair<double, double>> weight_by_score;
  weight_by_score.reserve(contest.rows.size());
  for (std::size_t row = 0; row < contest.rows.size(); ++row) {
    if (const double weight = contest.rows.weight(row); weight > 0)
      weight_by_score.emplace_back(contest.scores[row], contest.is_positive(row) ? weight : -weight);
  }
  std::ranges::sort(weight_by_score, std::greater{}, &std::pair<double, double>::first);
  std::vector<Cut> cuts(1);
  for (const auto& [score, weight] : weight_by_score) {
    if (score != cuts.back().threshold) cuts.push_back({score, cuts.back().positives, cuts.back().negatives});
    (weight > 0 ? cuts.back().positives : cuts.back().negatives) += std::abs(weight);
  }
  return cuts;
}

std::string lacking(const Contest& contest, const Cut& all, std::string_view what) {
  return fmt::format("{} row has the label '{}', so {} is not defined", all.positives > 0 ? "every" : "no",
                     contest.name, what);
}

double roc_auc(const Contest& contest) {
  const std::vector<Cut> cuts = cuts_of(contest);
  const Cut& all = cuts.back();
  if (all.positives == 0 || all.negatives == 0) {
    warn(lacking(contest, all, "roc_auc"));
    return missing_number;
  }
  double area = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i)
    area += (cuts[i].negatives - cuts[i - 1].negatives) * (cuts[i].positives + cuts[i - 1].positives);
  return area / 2 / all.positives / all.negatives;
}

double precision_at(const Cut& cut) { return cut.positives / (cut.positives + cut.negatives); }

double average_precision(const Contest& contest) {
  const std::vector<Cut> cuts = cuts_of(contest);
  if (cuts.back().positives == 0) {
    warn(lacking(contest, cuts.back(), "average_precision"));
    return missing_number;
  }
  double sum = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i)
    sum += (cuts[i].positives - cuts[i - 1].positives) * precision_at(cuts[i]);
  return sum / cuts.back().positives;
}

double brier(const Contest& contest) {
  return contest.rows.mean([&](std::size_t row) {
    return std::pow(checked_probability(contest.scores[row], row) - contest.is_positive(row), 2);
  });
}

double of_positive_or_mean(const Outcomes& outcomes, double (*metric)(const Contest&)) {
  if (outcomes.positive != missing_code) return metric({outcomes, outcomes.positive});
  const std::vector<double> totals =
      level_totals(Column::of_codes(outcomes.truth, outcomes.labels), outcomes.weights);
  double sum = 0;
  for (std::size_t label = 0; label < totals.size(); ++label) {
    if (totals[label] > 0) sum += metric({outcomes, static_cast<Code>(label)});
  }
  return sum / (totals.size() - std::ranges::count(totals, 0.0));
}

template <class Item, class Cell>
Column column_of(std::span<const Item> items, const Cell& cell) {
  Buffer<double> cells{items.size()};
  std::ranges::transform(items, cells.begin(), cell);
  return Column::of_numbers(std::move(cells));
}

}  // namespace

double log_loss(const Outcomes& outcomes) {
  const WeightedRows rows{outcomes.rows(), outcomes.weights};
  return rows.mean(
      [&](std::size_t row) { return surprise(outcomes.outputs[outcomes.truth[row] * rows.size() + row]); });
}

double roc_auc(const Outcomes& outcomes) { return of_positive_or_mean(outcomes, roc_auc); }

double average_precision(const Outcomes& outcomes) {
  return of_positive_or_mean(outcomes, average_precision);
}

double brier(const Outcomes& outcomes) {
  if (outcomes.positive != missing_code) return brier(Contest{outcomes, outcomes.positive});
  double sum = 0;
  for (std::size_t label = 0; label < outcomes.labels.size(); ++label)
    sum += brier(Contest{outcomes, static_cast<Code>(label)});
  return sum;
}

double log_loss(const Column& truth, const Table& probabilities, Weights weights) {
  const WeightedRows rows{truth, weights};
  std::vector<Array<double>> by_class;
  for (const auto& [label, column] : probabilities.columns()) {
    rows.require_complete(column, "probabilities");
    by_class.push_back(column.numbers());
  }
  const Array<Code> codes = recode(truth, Dictionary{probabilities.names()}).codes();
  return rows.mean([&](std::size_t row) {
    const bool is_known = std::cmp_less(codes[row], by_class.size());
    return surprise(is_known ? checked_probability(by_class[codes[row]][row], row) : 0);
  });
}

double roc_auc(const Column& truth, const Column& scores, std::string_view positive, Weights weights) {
  return roc_auc(Contest{truth, scores, positive, weights});
}

double average_precision(const Column& truth, const Column& scores, std::string_view positive,
                         Weights weights) {
  return average_precision(Contest{truth, scores, positive, weights});
}

double brier(const Column& truth, const Column& probabilities, std::string_view positive, Weights weights) {
  return brier(Contest{truth, probabilities, positive, weights});
}

Table roc_curve(const Column& truth, const Column& scores, std::string_view positive, Weights weights) {
  const Contest contest{truth, scores, positive, weights};
  const std::vector<Cut> cuts = cuts_of(contest);
  const Cut& all = cuts.back();
  if (all.positives == 0 || all.negatives == 0) throw DataError{"{}", lacking(contest, all, "the ROC curve")};
  return {{"threshold", column_of<Cut>(cuts, [](const Cut& cut) { return cut.threshold; })},
          {"false_positive_rate",
           column_of<Cut>(cuts, [&](const Cut& cut) { return cut.negatives / all.negatives; })},
          {"true_positive_rate",
           column_of<Cut>(cuts, [&](const Cut& cut) { return cut.positives / all.positives; })}};
}

Table precision_recall_curve(const Column& truth, const Column& scores, std::string_view positive,
                             Weights weights) {
  const Contest contest{truth, scores, positive, weights};
  const std::vector<Cut> with_empty_cut = cuts_of(contest);
  const std::span cuts = std::span{with_empty_cut}.subspan(1);
  const Cut& all = cuts.back();
  if (all.positives == 0) throw DataError{"{}", lacking(contest, all, "recall")};
  return {{"threshold", column_of(cuts, [](const Cut& cut) { return cut.threshold; })},
          {"precision", column_of(cuts, precision_at)},
          {"recall", column_of(cuts, [&](const Cut& cut) { return cut.positives / all.positives; })}};
}

Table calibration_curve(const Column& truth, const Column& probabilities, std::string_view positive,
                        std::size_t bins, Weights weights) {
  constexpr std::size_t most_bins = 1'000'000;
  if (bins < 1 || bins > most_bins) throw OptionError{"bins is {}; expected 1 to {}", bins, most_bins};
  struct Bin {
    double weight = 0;
    double probabilities = 0;
    double positives = 0;
  };
  const Contest contest{truth, probabilities, positive, weights};
  std::vector<Bin> sums(bins);
  for (std::size_t row = 0; row < contest.rows.size(); ++row) {
    const double probability = checked_probability(contest.scores[row], row);
    const double weight = contest.rows.weight(row);
    // A probability on an edge belongs to the bin below it.
    Bin& bin = sums[std::max<std::size_t>(std::ceil(probability * bins), 1) - 1];
    bin.weight += weight;
    bin.probabilities += weight * probability;
    bin.positives += weight * contest.is_positive(row);
  }
  std::erase_if(sums, [](const Bin& bin) { return bin.weight == 0; });
  return {
      {"probability", column_of<Bin>(sums, [](const Bin& bin) { return bin.probabilities / bin.weight; })},
      {"positive_share", column_of<Bin>(sums, [](const Bin& bin) { return bin.positives / bin.weight; })},
      {"weight", column_of<Bin>(sums, [](const Bin& bin) { return bin.weight; })}};
}

}  // namespace cauce
