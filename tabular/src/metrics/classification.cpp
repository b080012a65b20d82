#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/metrics.hpp>

#include <algorithm>
#include <cmath>

#include "weighted_rows.hpp"

namespace cauce {
namespace {

/// True and predicted labels as codes into one sorted dictionary.
struct Pairs {
  Pairs(const Column& true_labels, const Column& predicted_labels, Weights weights)
      : rows{true_labels, weights} {
    rows.require_complete(predicted_labels, "predictions");
    if (is_numeric(true_labels.type()) != is_numeric(predicted_labels.type())) {
      throw DataError{"the true labels have the type {}, but the predictions have the type {}",
                      to_string(true_labels.type()), to_string(predicted_labels.type())};
    }
    const Column both = categorize(concat(true_labels, predicted_labels));
    labels = both.levels();
    truth = both.codes().slice(0, rows.size());
    predicted = both.codes().slice(rows.size(), rows.size());
  }

  bool is_right(std::size_t row) const { return truth[row] == predicted[row]; }

  WeightedRows rows;
  Dictionary labels;
  Array<Code> truth;
  Array<Code> predicted;
};

}  // namespace

double accuracy(const Column& truth, const Column& predicted, Weights weights) {
  const Pairs pairs{truth, predicted, weights};
  return pairs.rows.mean([&](std::size_t row) { return pairs.is_right(row); });
}

double balanced_accuracy(const Column& truth, const Column& predicted, Weights weights) {
  const Pairs pairs{truth, predicted, weights};
  std::vector<double> totals(pairs.labels.size());
  std::vector<double> hits(pairs.labels.size());
  for (std::size_t row = 0; row < pairs.rows.size(); ++row) {
    totals[pairs.truth[row]] += pairs.rows.weight(row);
    hits[pairs.truth[row]] += pairs.rows.weight(row) * pairs.is_right(row);
  }
  double recalls = 0;
  for (std::size_t label = 0; label < totals.size(); ++label) {
    if (totals[label] > 0) recalls += hits[label] / totals[label];
  }
  return recalls / (totals.size() - std::ranges::count(totals, 0.0));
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
    constexpr double floor = std::numeric_limits<double>::epsilon();
    const double given = std::cmp_less(codes[row], by_class.size()) ? by_class[codes[row]][row] : 0;
    if (given < 0 || given > 1)
      throw DataError{"row index {} has the probability {}; expected 0 to 1", row, given};
    return -std::log(std::clamp(given, floor, 1 - floor));
  });
}

ConfusionMatrix confusion_matrix(const Column& truth, const Column& predicted, Weights weights) {
  const Pairs pairs{truth, predicted, weights};
  const std::size_t count = pairs.labels.size();
  if (count > ConfusionMatrix::max_labels) {
    throw DataError{"found {} labels; a confusion matrix takes at most {}", count,
                    ConfusionMatrix::max_labels};
  }
  std::vector<double> counts(count * count);
  for (std::size_t row = 0; row < pairs.rows.size(); ++row) {
    counts[pairs.truth[row] * count + pairs.predicted[row]] += pairs.rows.weight(row);
  }
  return {pairs.labels, std::move(counts)};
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
