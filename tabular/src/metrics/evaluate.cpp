#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/evaluate.hpp>

#include <fmt/format.h>

namespace cauce {
namespace {

Evaluation evaluate_classifier(const Model& model, const Task& task) {
  const Array<double> outputs = model.outputs(task.table());
  const Column predicted = model.decide(outputs);
  const Column& truth = task.target();
  const Weights weights = task.weights();
  Evaluation result{task.rows(),
                    {{"accuracy", accuracy(truth, predicted, weights)},
                     {"balanced_accuracy", balanced_accuracy(truth, predicted, weights)},
                     {"log_loss", log_loss(truth, model.probabilities(outputs), weights)}}};

  const Dictionary labels = recode(task.labels().classes.values(), model.classes().names()).levels();
  if (const auto unknown = labels.levels().subspan(model.classes().size()); !unknown.empty()) {
    warn(fmt::format("the model never saw {} in '{}', so those rows count as wrong", quoted_list(unknown),
                     task.roles().target));
  }
  if (labels.size() <= ConfusionMatrix::max_labels)
    result.confusion = confusion_matrix(truth, predicted, weights);
  return result;
}

Evaluation evaluate_regressor(const Model& model, const Task& task) {
  const Column predicted = model.predict(task.table());
  return {task.rows(),
          {{"rmse", rmse(task.target(), predicted, task.weights())},
           {"mae", mae(task.target(), predicted, task.weights())},
           {"r2", r2(task.target(), predicted, task.weights())}}};
}

}  // namespace

double Evaluation::operator[](std::string_view metric) const {
  Names known;
  for (const Score& score : scores) {
    if (score.metric == metric) return score.value;
    known.push_back(score.metric);
  }
  throw OptionError{"there is no score '{}'{}", metric, suggestion(metric, known)};
}

Evaluation evaluate(const Model& model, const Task& task) {
  return model.kind() == Kind::classifier ? evaluate_classifier(model, task)
                                          : evaluate_regressor(model, task);
}

Evaluation evaluate(const Model& model, const Table& table) {
  const Roles& fitted = model.signature().roles;
  const std::string weight = table.find(fitted.weight) != nullptr ? fitted.weight : "";
  return evaluate(model, Task{table,
                              {.target = fitted.target,
                               .weight = weight,
                               .problem = fitted.problem,
                               .na_is_class = fitted.na_is_class}});
}

std::string format_as(const Evaluation& evaluation) {
  constexpr std::size_t most_labels_shown = 20;
  std::string text = fmt::format("{:<19}{}", "rows", evaluation.rows);
  for (const auto& [metric, value] : evaluation.scores) text += fmt::format("\n{:<19}{:#.4g}", metric, value);
  if (evaluation.confusion && evaluation.confusion->labels.size() <= most_labels_shown) {
    text += "\n\n" + to_string(evaluation.confusion->table());
  }
  return text;
}

}  // namespace cauce
