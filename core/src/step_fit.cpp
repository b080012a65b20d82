// The checks and normalisation that every fit goes through, so that no step repeats them.
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/step.hpp>

#include <algorithm>

#include "input_checks.hpp"
#include "model_state.hpp"

namespace cauce {
namespace {

/// The rows whose weight is above 0, or else those whose weight is 0.
Rows rows_that_count(const Task& task, bool wanted) {
  Rows rows;
  for (std::size_t row = 0; row < task.weights().size(); ++row) {
    if ((task.weights()[row] > 0) == wanted) rows.push_back(row);
  }
  return rows;
}

Task without_weightless_rows(const Task& task) {
  if (std::ranges::count(task.weights(), 0.0) == 0) return task;
  const Rows counted = rows_that_count(task, true);
  if (counted.empty())
    throw DataError{"every weight in '{}' is 0, so there is nothing to fit on", task.roles().weight};
  return task.take(counted);
}

/// The task as `learn` is promised it.
Task training_task(const detail::AnyStep& step, const Task& task) {
  throw_if_cancelled();
  if (task.rows() == 0) throw DataError{"there are no rows to fit {} on", step.name()};
  const std::optional<Names> inputs = step.inputs(task.features());
  const Table features = inputs ? task.features().select(*inputs) : task.features();
  if (!inputs && features.columns().empty())
    throw DataError{"there are no feature columns to fit {} on", step.name()};

  const Traits traits = step.traits();
  require_types(features, traits, step.name());
  const Task counted = without_weightless_rows(task.unprofiled().with_features(features));
  require_cells(counted.features(), traits, step.name(), counted.source_rows());
  // A dictionary outlives a split, so it may list levels that only held-out rows have.
  return counted.with_features(counted.features().map([](const Column& column, std::size_t) {
    return column.type() == ColumnType::category ? categorize(column) : column;
  }));
}

Signature signature_of(const detail::AnyStep& step, const Task& task) {
  Signature signature{.kind = step.traits().kind, .inputs = Schema::of(task.features())};
  if (signature.kind == Kind::transformer) return signature;

  signature.roles = task.roles();
  if (signature.kind == Kind::regressor) {
    if (!is_numeric(task.target().type())) {
      throw DataError{"the target '{}' has the type {}, but {} predicts numbers", task.roles().target,
                      to_string(task.target().type()), step.name()};
    }
    signature.roles.problem = Problem::regression;
    signature.roles.positive.clear();
    return signature;
  }
  signature.roles.problem = Problem::classification;
  signature.classes = task.labels().classes;
  if (signature.classes.size() == 1) {
    throw DataError{"the target '{}' has only one class, '{}'; {} needs two or more", task.roles().target,
                    signature.classes.names()[0], step.name()};
  }
  return signature;
}

/// `training` is what became of `given`.
Model assemble(const Step& step, const Task& given, const Task& training, Signature signature,
               detail::LearnedPointer learned) {
  std::vector<Setting> own_options;
  step.edited([&](const Options& options) { own_options = options.settings(); });
  detail::ModelState state{std::string{step.name()}, std::move(own_options), step.traits(),
                           std::move(signature), std::move(learned)};
  if (given.is_profiled()) {
    state.declarations = given.declarations().filtered(
        [&](const Declaration& declared) { return training.features().find(declared.name) != nullptr; });
    state.profile = profiling(training.features());
  }
  return detail::make_model(std::move(state));
}

/// The training output, with the rows of weight 0 transformed and put back in their places.
Table with_weightless_rows(const Table& output, const Model& model, const Task& task) {
  if (output.rows() == task.rows()) return output;
  const Table weightless = model.transform(task.features().take(rows_that_count(task, false)));
  Rows order(task.rows());
  std::size_t next_counted = 0;
  std::size_t next_weightless = output.rows();
  for (std::size_t row = 0; row < task.rows(); ++row) {
    order[row] = task.weights()[row] > 0 ? next_counted++ : next_weightless++;
  }
  return concat(output, weightless).take(order);
}

}  // namespace

Model Step::fit(const Task& task) const {
  validate();
  const Task training = training_task(*step_, task);
  Signature signature = signature_of(*step_, training);
  return assemble(*this, task, training, std::move(signature), step_->learn(training));
}

SharedOutputs Step::predict_each(std::span<const Step> steps, const Task& task, const Table& table,
                                 Memo& memo) {
  std::vector<const detail::AnyStep*> erased;
  erased.reserve(steps.size());
  for (const Step& step : steps) erased.push_back(step.step_.get());
  const detail::AnyStep& first = *erased.at(0);
  const Task training = training_task(first, task);
  Signature signature = signature_of(first, training);
  const Table inputs = signature.inputs.conform(table);
  require_cells(inputs, first.traits(), first.name());
  return {std::move(signature), first.predict_each(erased, training, inputs, memo)};
}

FitOutput<> Step::fit_transform(const Task& task) const {
  validate();
  if (const Kind kind = traits().kind; kind != Kind::transformer) {
    throw OptionError{"{} is a {}, but a transformer is needed here; in a pipeline it must come last", name(),
                      to_string(kind)};
  }
  const Task training = training_task(*step_, task);
  auto [learned, output] = step_->learn_transform(training);
  const Model model = assemble(*this, task, training, signature_of(*step_, training), std::move(learned));
  if (!output) output = model.transform(training.features());
  return {model, task.with_features(with_weightless_rows(*output, model, task))};
}

}  // namespace cauce
