// Columns that should not be features: those that name the rows, and those that give away the target.
#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/decision_tree.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "checks.hpp"
#include "selection/inner_observer.hpp"
#include "selection/role_order.hpp"
#include "selection/scoring.hpp"

namespace cauce::audit_checks {
namespace {

/// Whether the first rows already repeat too often for an id, which spares counting the rest.
bool repeats_early(const Column& column) {
  const std::size_t rows = column.size() / 8;
  return rows - distinct_count(column.slice(0, rows)) > column.size() / 10;
}

/// Whether the integers count the rows, perhaps with gaps.
bool is_a_counter(const Column& column, std::size_t distinct) {
  if (distinct < column.size()) return false;
  const auto [low, high] = std::ranges::minmax(column.numbers());
  return high - low < 2.0 * column.size();
}

/// Rows enough to tell, with a share for each class so that a rare one is not missed.
Task sample_of(const Task& task) {
  constexpr std::size_t enough = 3000;
  if (task.rows() <= enough) return task;
  std::vector<Rows> strata{Rows(task.rows())};
  std::iota(strata[0].begin(), strata[0].end(), 0);
  if (task.roles().problem == Problem::classification) strata = rows_by_class(task);
  Rows rows;
  Random random{0};
  for (Rows& stratum : strata) {
    random.shuffle(std::span{stratum});
    const std::size_t share = std::max<std::size_t>(stratum.size() * enough / task.rows(), 50);
    rows.insert(rows.end(), stratum.begin(), stratum.begin() + std::min(share, stratum.size()));
  }
  return task.take(rows);
}

/// The task with only its target and group. A quantity becomes its rank, so that no outlier decides.
Task bare(const Task& task) {
  const Roles& roles = task.roles();
  Table table = task.table();
  if (roles.problem == Problem::regression) {
    const Array<Code> ranks = categorize(task.target()).codes();
    table = table.with(roles.target, Column::of_numbers(std::vector<double>(ranks.begin(), ranks.end())));
  }
  const Roles kept{
      .target = roles.target, .group = roles.group, .problem = roles.problem, .na_is_class = true};
  return Task{table, kept}.unprofiled();
}

/// Each row's squared error as a share of the mean of a guess that ignores the features.
std::vector<double> relative_errors(const Outcomes& outcomes) {
  const bool has_classes = outcomes.kind() == Kind::classifier;
  std::vector<double> errors(outcomes.rows());
  std::vector<double> truth{outcomes.targets.begin(), outcomes.targets.end()};
  double variance = 0;
  for (Code output = 0; std::cmp_less(output, has_classes ? outcomes.labels.size() : 1); ++output) {
    if (has_classes) {
      truth.resize(errors.size());
      std::ranges::transform(outcomes.truth, truth.begin(), [=](Code label) { return label == output; });
    }
    variance += std::pow(deviation_of(truth), 2);
    const Array<double> given = outcomes.probabilities(output);
    for (std::size_t row = 0; row < errors.size(); ++row) errors[row] += std::pow(given[row] - truth[row], 2);
  }
  for (double& error : errors) error /= variance;
  return errors;
}

/// The share of the error that a small tree on this one column removes from held-out rows, if that is surely
/// too much for an honest column.
std::optional<double> giveaway_share(const Task& task, const std::vector<Fold>& folds) {
  // Petal width removes 0.9 of the error about iris species, and is honest.
  const bool has_classes = task.roles().problem == Problem::classification;
  double most_for_honest = has_classes ? 0.93 : 0.98;
  // An entity with few rows is often new to the fold, which hides some of what the column gives away.
  if (may_name_entities(task.features()[0])) most_for_honest = 0.8;
  const int leaves = has_classes ? static_cast<int>(2 * task.labels().classes.size() + 8) : 32;
  const Step tree = has_classes ? Step{DecisionTreeClassifier{.max_leaf_nodes = leaves}}
                                : Step{DecisionTreeRegressor{.max_leaf_nodes = leaves}};
  const std::vector<double> errors = relative_errors(out_of_fold(tree, task, GivenFolds{folds}).outcomes);
  const double share = 1 - mean_of(errors);
  const double doubt = 2 * deviation_of(errors) / std::sqrt(errors.size());
  return share - doubt >= most_for_honest ? std::optional{share} : std::nullopt;
}

std::string giveaway_message(const std::string& name, const Column& column, const Task& task, double share) {
  return fmt::format(
      "column '{}' alone nearly gives '{}': it removes {:.1f}% of the error of guessing. If it is known only "
      "after the outcome, drop it{}",
      name, task.roles().target, 100 * share,
      may_name_entities(column) ? "; if it names an entity, make it the group" : "");
}

}  // namespace

bool is_named_like_an_id(const std::string& name) {
  const std::string lower = ascii_lower(name);
  if (!lower.ends_with("id")) return lower.starts_with("id_");
  if (name.size() == 2) return true;
  const auto before = static_cast<unsigned char>(name[name.size() - 3]);
  return std::isalpha(before) == 0 || (std::islower(before) != 0 && name[name.size() - 2] == 'I');
}

bool may_name_entities(const Column& column) {
  return column.type() == ColumnType::category && distinct_count(column) >= fewest_rows;
}

std::size_t distinct_count(const Column& column) {
  if (column.type() != ColumnType::number && column.type() != ColumnType::integer)
    return categorize(column).levels().size();
  std::vector<std::int64_t> keys;
  keys.reserve(column.size());
  const Array<double> numbers = column.numbers();
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (std::isnan(numbers[row])) continue;
    keys.push_back(column.type() == ColumnType::integer ? column.integers()[row]
                                                        : std::bit_cast<std::int64_t>(numbers[row] + 0.0));
  }
  std::ranges::sort(keys);
  return std::ranges::unique(keys).begin() - keys.begin();
}

void find_identifiers(const Task& task, Findings& findings) {
  for (const auto& [name, column] : task.features().columns()) {
    const bool is_text = column.type() == ColumnType::category;
    if (!is_text && column.type() != ColumnType::integer) continue;
    if (repeats_early(column)) continue;
    const std::size_t distinct = distinct_count(column);
    const double share = static_cast<double>(distinct) / task.rows();
    if (share < 0.9 || !(is_text || is_named_like_an_id(name) || is_a_counter(column, distinct))) continue;
    findings.push_back(
        {Risk::identifier, name, share,
         fmt::format("column '{}' looks like an id: it has {} distinct values in {} rows, so a "
                     "model could only memorise it",
                     name, distinct, task.rows())});
  }
}

void find_giveaways(const Task& task, Findings& findings) {
  InnerObserver quiet{InnerObserver::Warnings::dropped};
  const ObserverScope scope{quiet};
  const Task sample = bare(sample_of(task));
  std::vector<Fold> folds = InnerFolds{.n_splits = 3}.split(sample);
  // A fold that trains on one class has nothing to say.
  std::erase_if(folds,
                [&](const Fold& fold) { return distinct_count(sample.target().take(fold.train)) < 2; });
  if (folds.empty()) return;

  const Names names = task.features().names();
  std::vector<std::optional<double>> shares(names.size());
  parallel_for(names.size(), [&](std::size_t i) {
    if (std::ranges::count(findings, names[i], &AuditFinding::column) > 0) return;
    shares[i] = giveaway_share(sample.with_features(sample.features().select({names[i]})), folds);
  });
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!shares[i]) continue;
    findings.push_back({Risk::gives_away_target, names[i], *shares[i],
                        giveaway_message(names[i], task.features()[i], task, *shares[i])});
  }
}

}  // namespace cauce::audit_checks
