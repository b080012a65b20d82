// How a score responds to the amount of data, to an option, and to the loss of a column.
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/cross_validation.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inner_observer.hpp"
#include "role_order.hpp"
#include "scoring.hpp"

namespace cauce {
namespace {

class Curve {
 public:
  Curve(const Step& estimator, const Task& task, const CurveOptions& options)
      : task_{task}, metric_{options.metric.value_or(Scorer::main_for(estimator_kind(estimator)))} {}

  void add_point(const Step& estimator, std::vector<Fold> folds) {
    const CrossValidation result = cross_validate(
        estimator, task_, {.cv = GivenFolds{std::move(folds)}, .metrics = {metric_}, .train_scores = true});
    const std::string train = "train_" + metric_.name();
    train_means_.push_back(result.mean(train));
    train_deviations_.push_back(result.deviation(train));
    test_means_.push_back(result.mean(metric_.name()));
    test_deviations_.push_back(result.deviation(metric_.name()));
  }

  Table table(NamedColumn axis) const {
    return {std::move(axis),
            {"train_mean", Column::of_numbers(train_means_)},
            {"train_std", Column::of_numbers(train_deviations_)},
            {"test_mean", Column::of_numbers(test_means_)},
            {"test_std", Column::of_numbers(test_deviations_)}};
  }

 private:
  const Task& task_;
  Scorer metric_;
  std::vector<double> train_means_;
  std::vector<double> train_deviations_;
  std::vector<double> test_means_;
  std::vector<double> test_deviations_;
};

/// For each row, how late it joins a growing training set. Any first few have the classes' mix.
std::vector<double> joining_order(const Task& task) {
  std::vector<Rows> strata{Timeline{task}.between(0, task.rows())};
  const bool has_time = !task.roles().time.empty();
  if (!has_time && task.roles().problem == Problem::classification) strata = rows_by_class(task);
  std::vector<double> lateness(task.rows());
  Random random{0};
  for (Rows& rows : strata) {
    if (has_time) {
      std::ranges::reverse(rows);
    } else {
      random.shuffle(std::span{rows});
    }
    for (std::size_t i = 0; i < rows.size(); ++i) lateness[rows[i]] = static_cast<double>(i) / rows.size();
  }
  return lateness;
}

/// The share of `rows` that joins first, in their own order.
Rows first_to_join(const Rows& rows, double share, const Task& task) {
  const std::vector<double> lateness = joining_order(task.with_features({{}, task.rows()}).take(rows));
  Rows positions(rows.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, {}, [&](std::size_t position) { return lateness[position]; });
  positions.resize(std::max<std::size_t>(std::llround(share * rows.size()), 1));
  std::ranges::sort(positions);
  for (std::size_t& position : positions) position = rows[position];
  return positions;
}

}  // namespace

Table learning_curve(const Step& estimator, const Task& task, const std::vector<double>& shares,
                     const CurveOptions& options) {
  if (shares.empty() || !std::ranges::all_of(shares, [](double share) { return share > 0 && share <= 1; }))
    throw OptionError{"the shares are '{}'; expected one or more, above 0 and up to 1", to_string(shares)};
  Curve curve{estimator, task, options};
  const std::vector<Fold> whole = options.cv.split(task);
  std::vector<double> mean_rows;
  for (const double share : shares) {
    std::vector<Fold> folds = whole;
    double rows = 0;
    for (Fold& fold : folds) {
      fold.train = first_to_join(fold.train, share, task);
      rows += fold.train.size();
    }
    mean_rows.push_back(rows / folds.size());
    curve.add_point(estimator, std::move(folds));
  }
  return curve.table({"train_rows", Column::of_numbers(std::move(mean_rows))});
}

Table validation_curve(const Step& estimator, const Task& task, std::string_view path,
                       const std::vector<Value>& values, const CurveOptions& options) {
  if (values.empty()) throw OptionError{"there are no values to try for '{}'", path};
  std::vector<Step> variants;
  variants.reserve(values.size());
  for (const Value& value : values) variants.push_back(estimator.with(path, value));
  Curve curve{estimator, task, options};
  const std::vector<Fold> folds = options.cv.split(task);
  for (const Step& variant : variants) curve.add_point(variant, folds);
  return curve.table({"value", column_of({values.begin(), values.end()})});
}

Table permutation_importance(const Model& model, const Task& task, const PermutationOptions& options) {
  constexpr std::size_t most_repeats = 100'000;
  const std::size_t repeats = options.n_repeats;
  if (repeats < 1 || repeats > most_repeats)
    throw OptionError{"n_repeats is {}; expected 1 to {}", repeats, most_repeats};
  InnerObserver observer;
  const ObserverScope scope{observer};
  const Scorer metric = options.metric.value_or(Scorer::main_for(model.kind()));
  const double intact = metric(outcomes_of(model, task));

  const Names names = model.input_schema().names();
  const Table inputs = task.table().select(names);
  const AnswerKey key{task, model.kind(), model.classes().names(), model.signature().roles.positive};
  std::vector<double> losses(names.size() * repeats);
  parallel_for(losses.size(), [&](std::size_t i) {
    throw_if_cancelled();
    Rows order(task.rows());
    std::iota(order.begin(), order.end(), 0);
    Random{options.seed}.split(i % repeats).shuffle(std::span{order});
    const std::string& name = names[i / repeats];
    losses[i] = metric.lead(intact, metric(key.mark(model, inputs.with(name, inputs[name].take(order)))));
  });

  const auto summary = [&](double (*of_repeats)(std::span<const double>)) {
    std::vector<double> cells(names.size());
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = of_repeats(std::span{losses}.subspan(i * repeats, repeats));
    return Column::of_numbers(std::move(cells));
  };
  return {
      {"column", Column::of_names(names)}, {"importance", summary(mean_of)}, {"std", summary(deviation_of)}};
}

}  // namespace cauce
