#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/evaluate.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "evaluation_parts.hpp"

namespace cauce {
namespace {

/// The usual metrics, but for those that these rows leave undefined, and then the others.
std::vector<Scorer> metrics_for(const Model& model, const Outcomes& outcomes, std::span<const Scorer> more) {
  std::vector<Scorer> metrics = Scorer::usual_for(model.kind(), model.signature().roles);
  const std::size_t positives = std::ranges::count(outcomes.truth, outcomes.positive);
  if (positives == 0 || positives == outcomes.rows())
    std::erase_if(metrics, [](const Scorer& metric) { return metric.name() == "roc_auc"; });
  for (const Scorer& metric : more) {
    if (std::ranges::count(metrics, metric.name(), &Scorer::name) == 0) metrics.push_back(metric);
  }
  return metrics;
}

}  // namespace

Task task_to_score(const Model& model, const Table& table) {
  const Roles& fitted = model.signature().roles;
  return {table,
          {.target = fitted.target,
           .weight = table.find(fitted.weight) != nullptr ? fitted.weight : "",
           .problem = fitted.problem,
           .na_is_class = fitted.na_is_class}};
}

void warn_of_unseen(const Dictionary& labels, const Model& model, std::string_view target) {
  const auto unseen = labels.levels().subspan(model.classes().size());
  if (unseen.empty()) return;
  warn(fmt::format("the model never saw {} in '{}', so those rows count as wrong", quoted_list(unseen),
                   target));
}

double Evaluation::operator[](std::string_view metric) const {
  Names known;
  for (const Score& score : scores) {
    if (score.metric == metric) return score.value;
    known.push_back(score.metric);
  }
  throw OptionError{"there is no score '{}'{}", metric, suggestion(metric, known)};
}

Evaluation evaluate(const Model& model, const Task& task, const std::vector<Scorer>& more) {
  const Outcomes outcomes = outcomes_of(model, task);
  Evaluation result{task.rows()};
  for (const Scorer& metric : metrics_for(model, outcomes, more)) {
    result.scores.push_back({metric.name(), metric(outcomes)});
    if (metric.depends_on_positive()) result.positive = model.signature().roles.positive;
  }
  if (model.kind() != Kind::classifier) return result;

  warn_of_unseen(outcomes.labels, model, task.roles().target);
  if (outcomes.labels.size() <= ConfusionMatrix::max_labels) {
    const Rows chosen(outcomes.predicted.begin(), outcomes.predicted.end());
    result.confusion = confusion_matrix(task.target(), model.classes().values().take(chosen), task.weights());
  }
  return result;
}

Evaluation evaluate(const Model& model, const Table& table, const std::vector<Scorer>& more) {
  return evaluate(model, task_to_score(model, table), more);
}

std::string format_as(const Evaluation& evaluation) {
  constexpr std::size_t most_labels_shown = 20;
  std::string text = fmt::format("{:<19}{}", "rows", evaluation.rows);
  if (!evaluation.positive.empty()) text += fmt::format("\n{:<19}{}", "positive label", evaluation.positive);
  for (const auto& [metric, value] : evaluation.scores) text += fmt::format("\n{:<18} {:.5g}", metric, value);
  if (evaluation.confusion && evaluation.confusion->labels.size() <= most_labels_shown) {
    text += "\n\n" + to_string(evaluation.confusion->table());
  }
  return text;
}

}  // namespace cauce
