#include "balance_classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cauce {
namespace {

/// Rows by class.
using Counts = std::vector<double>;

double sum_of(const Counts& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

// Near-ties follow the rounding, so the operations come in NumPy's order.
double deviation_of(const std::vector<double>& values) {
  const double mean = sum_of(values) / values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / values.size());
}

/// How unevenly the folds would share the classes if `group` joined the fold at `chosen`.
double imbalance(const std::vector<Counts>& folds, std::size_t chosen, const Counts& group,
                 const Counts& totals) {
  std::vector<double> shares(folds.size());
  double sum = 0;
  for (std::size_t label = 0; label < totals.size(); ++label) {
    for (std::size_t fold = 0; fold < folds.size(); ++fold)
      shares[fold] = (folds[fold][label] + (fold == chosen ? group[label] : 0)) / totals[label];
    sum += deviation_of(shares);
  }
  return sum / totals.size();
}

/// The fold that keeps the classes most even, and of nearly equal ones the smallest.
std::size_t best_fold(const std::vector<Counts>& folds, const Counts& group, const Counts& totals) {
  std::size_t best = 0;
  double least = imbalance(folds, 0, group, totals);
  for (std::size_t fold = 1; fold < folds.size(); ++fold) {
    const double found = imbalance(folds, fold, group, totals);
    const bool is_close = std::abs(found - least) <= 1e-8 + 1e-5 * least;
    if (found < least || (is_close && sum_of(folds[fold]) < sum_of(folds[best]))) {
      best = fold;
      least = found;
    }
  }
  return best;
}

}  // namespace

std::vector<std::size_t> balance_classes(const Array<Code>& groups, const Labels& labels, Rows order,
                                         std::size_t n_splits) {
  Counts totals(labels.classes.size());
  std::vector<Counts> of_group(order.size(), totals);
  std::vector<Counts> folds(n_splits, totals);
  for (std::size_t row = 0; row < groups.size(); ++row) {
    ++of_group[groups[row]][labels.codes[row]];
    ++totals[labels.codes[row]];
  }
  std::vector<double> lopsidedness(order.size());
  std::ranges::transform(of_group, lopsidedness.begin(), deviation_of);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t group) { return lopsidedness[group]; });

  std::vector<std::size_t> assignment(order.size());
  for (const std::size_t group : order) {
    assignment[group] = best_fold(folds, of_group[group], totals);
    Counts& fold = folds[assignment[group]];
    std::ranges::transform(fold, of_group[group], fold.begin(), std::plus{});
  }
  return assignment;
}

}  // namespace cauce
