#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/cross_validation.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "inner_observer.hpp"
#include "scoring.hpp"

namespace cauce {
namespace {

/// Fits the estimator on each fold, and calls `use(position, model, seconds)`.
void fit_each(const Step& estimator, const Task& task, const std::vector<Fold>& folds,
              const std::function<void(std::size_t, const Model&, double)>& use) {
  InnerObserver observer;
  const ObserverScope scope{observer};
  std::mutex progress_mutex;
  std::size_t done = 0;
  parallel_for(folds.size(), [&](std::size_t position) {
    const Stopwatch watch;
    const Model model = estimator.fit(task.unprofiled().take(folds[position].train));
    use(position, model, watch.seconds());
    const std::scoped_lock lock{progress_mutex};
    observer.outer().on_progress({.activity = "cross-validating", .done = ++done, .total = folds.size()});
  });
}

Outcomes outcomes_on(const Rows& rows, const Model& model, const Task& task) {
  return key_for(task, rows, model.kind()).mark(model, task.features().take(rows));
}

Names score_names(std::span<const Scorer> metrics, bool with_train_scores) {
  Names names;
  for (const Scorer& metric : metrics) names.push_back(metric.name());
  for (const Scorer& metric : metrics.first(with_train_scores ? metrics.size() : 0))
    names.push_back("train_" + metric.name());
  return names;
}

template <class T>
void append(std::vector<T>& items, const Array<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

/// The outcomes of all the folds, whose rows the key has in the same order.
Outcomes joined(const std::vector<Outcomes>& folds, Outcomes truth) {
  std::vector<double> outputs;
  for (std::size_t output = 0; output < std::max<std::size_t>(truth.labels.size(), 1); ++output) {
    for (const Outcomes& fold : folds) append(outputs, fold.outputs.slice(output * fold.rows(), fold.rows()));
  }
  std::vector<Code> predicted;
  for (const Outcomes& fold : folds) append(predicted, fold.predicted);
  truth.outputs = std::move(outputs);
  truth.predicted = std::move(predicted);
  return truth;
}

OutOfFold predict_folds(const Step& estimator, Kind kind, const Task& task, const std::vector<Fold>& folds) {
  Rows rows;
  for (const Fold& fold : folds) rows.insert(rows.end(), fold.test.begin(), fold.test.end());
  const AnswerKey key = key_for(task, rows, kind);
  std::vector<Outcomes> outcomes(folds.size());
  fit_each(estimator, task, folds, [&](std::size_t position, const Model& model, double /*seconds*/) {
    outcomes[position] = outcomes_on(folds[position].test, model, task);
  });
  return {std::move(rows), joined(outcomes, key.truth())};
}

/// For each row of the task, its position among the tested rows, or their number if no fold tests it.
Rows places_of(const std::vector<Fold>& folds, std::size_t rows) {
  Rows places(rows, rows);
  std::size_t tested = 0;
  for (const Fold& fold : folds) {
    for (const std::size_t row : fold.test) {
      if (places[row] != rows)
        throw DataError{"row index {} is tested in two folds, so it has no one prediction", row};
      places[row] = tested++;
    }
  }
  std::ranges::replace(places, rows, tested);
  return places;
}

}  // namespace

double CrossValidation::mean(std::string_view score) const { return mean_of(folds[score].numbers()); }

double CrossValidation::deviation(std::string_view score) const {
  return deviation_of(folds[score].numbers());
}

CrossValidation cross_validate(const Step& estimator, const Task& task,
                               const CrossValidationOptions& options) {
  const Kind kind = estimator_kind(estimator);
  const std::vector<Scorer> metrics =
      options.metrics.empty() ? Scorer::usual_for(kind, task.roles()) : options.metrics;
  require_suited(metrics, kind, task);
  const std::vector<Fold> folds = options.cv.split(task);

  CrossValidation result{.folds = {}, .scores = score_names(metrics, options.train_scores)};
  std::vector scores(result.scores.size(), std::vector<double>(folds.size()));
  std::vector<double> fit_seconds(folds.size());
  std::vector<double> score_seconds(folds.size());
  std::vector<std::optional<Model>> models(options.keep_models ? folds.size() : 0);
  fit_each(estimator, task, folds, [&](std::size_t position, const Model& model, double seconds) {
    const auto score = [&](const Rows& rows, std::size_t column) {
      const Outcomes outcomes = outcomes_on(rows, model, task);
      for (const Scorer& metric : metrics) scores[column++][position] = metric(outcomes);
    };
    const Stopwatch watch;
    score(folds[position].test, 0);
    score_seconds[position] = watch.seconds();
    fit_seconds[position] = seconds;
    if (options.train_scores) score(folds[position].train, metrics.size());
    if (options.keep_models) models[position] = model;
  });

  const auto counts = [&](const auto& of_fold) {
    std::vector<std::int64_t> cells(folds.size());
    std::ranges::transform(folds, cells.begin(), of_fold);
    return Column::of_integers(std::move(cells));
  };
  std::vector<NamedColumn> columns{
      {"fold", counts([&](const Fold& fold) { return &fold - folds.data() + 1; })},
      {"train_rows", counts([](const Fold& fold) { return fold.train.size(); })},
      {"test_rows", counts([](const Fold& fold) { return fold.test.size(); })}};
  for (std::size_t i = 0; i < scores.size(); ++i)
    columns.push_back({result.scores[i], Column::of_numbers(std::move(scores[i]))});
  columns.push_back({"fit_seconds", Column::of_numbers(std::move(fit_seconds))});
  columns.push_back({"score_seconds", Column::of_numbers(std::move(score_seconds))});
  result.folds = Table{std::move(columns)};
  for (std::optional<Model>& model : models) result.models.push_back(*std::move(model));
  return result;
}

std::string format_as(const CrossValidation& result) {
  std::string text = fmt::format("{:<25}{}", "folds", result.folds.rows());
  for (const std::string& score : result.scores)
    text += fmt::format("\n{:<24} {:.5g} ± {:.3g}", score, result.mean(score), result.deviation(score));
  return text;
}

OutOfFold out_of_fold(const Step& estimator, const Task& task, const Splitter& cv) {
  const Kind kind = estimator_kind(estimator);
  return predict_folds(estimator, kind, task, cv.split(task));
}

Table cross_val_predict(const Step& estimator, const Task& task, const Splitter& cv) {
  const Kind kind = estimator_kind(estimator);
  const std::vector<Fold> folds = cv.split(task);
  const Rows places = places_of(folds, task.rows());
  const Outcomes outcomes = predict_folds(estimator, kind, task, folds).outcomes;

  const Table ids = task.role_columns().select(task.roles().ids);
  std::vector<NamedColumn> columns{ids.columns().begin(), ids.columns().end()};
  const auto add = [&](std::string name, const Column& tested) {
    const Column untested = Column::of_missing(tested.type(), 1, tested.levels());
    columns.push_back({std::move(name), concat(tested, untested).take(places)});
  };
  if (kind == Kind::regressor) {
    add("prediction", Column::of_numbers(outcomes.outputs));
  } else {
    add("prediction",
        task.labels().classes.values().take(Rows(outcomes.predicted.begin(), outcomes.predicted.end())));
  }
  for (Code label = 0; const std::string& name : outcomes.labels.levels())
    add("probability_" + name, Column::of_numbers(outcomes.probabilities(label++)));
  return Table{std::move(columns)};
}

}  // namespace cauce
