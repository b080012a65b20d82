#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/memo.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/boosting.hpp>

#include <fmt/format.h>

#include <cmath>

#include "trees/booster.hpp"
#include "trees/tree_steps.hpp"

namespace cauce {
namespace {

using namespace trees;

std::vector<int> directions_of(const Names& constraints, const Table& features) {
  const Names names = features.names();
  std::vector<int> directions(names.size());
  for (const std::string_view constraint : constraints) {
    const std::size_t colon = constraint.rfind(':');
    const int direction = parse_number<int>(trimmed(constraint.substr(colon + 1))).value_or(2);
    if (colon == std::string_view::npos || direction < -1 || direction > 1) {
      throw OptionError{"monotonic_cst has '{}'; expected column:1, column:-1 or column:0", constraint};
    }
    const std::string_view name = constraint.substr(0, colon);
    const std::size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size()) {
      throw OptionError{"monotonic_cst names '{}', which is no feature{}", name, suggestion(name, names)};
    }
    if (direction != 0 && has_levels(features[position].type())) {
      throw OptionError{"monotonic_cst names '{}', whose levels have no order; expected a column of numbers",
                        name};
    }
    directions[position] = direction;
  }
  return directions;
}

template <class S>
BoostingPlan plan_for(const S& step, const Task& task, Objective objective) {
  if (!step.monotonic_cst.empty() && Classifies<S> && task.labels().classes.size() > 2) {
    throw OptionError{"monotonic_cst needs two classes, but '{}' has {}", task.roles().target,
                      task.labels().classes.size()};
  }
  std::vector<int> directions = directions_of(step.monotonic_cst, task.features());
  // The score is the second class's, and a constraint speaks of the positive one.
  if (Classifies<S> && task.roles().positive == task.labels().classes.names()[0]) {
    for (int& direction : directions) direction = -direction;
  }
  const double drawn = std::ceil(step.max_features * static_cast<double>(directions.size()));
  return {.objective = objective,
          .rules = {.max_leaf_nodes = limit_of(step.max_leaf_nodes),
                    .max_depth = limit_of(step.max_depth),
                    .min_samples_leaf = limit_of(step.min_samples_leaf),
                    .max_features = static_cast<std::size_t>(drawn),
                    .l2 = step.l2_regularization,
                    .mean_weight = 1,
                    .directions = std::move(directions)},
          .learning_rate = step.learning_rate,
          .subsample = step.subsample,
          .seed = step.seed};
}

Fold in_order(const Rows& held_out, std::size_t rows) {
  std::vector<bool> is_held_out(rows);
  for (const std::size_t row : held_out) is_held_out[row] = true;
  Fold fold;
  for (std::size_t row = 0; row < rows; ++row) (is_held_out[row] ? fold.test : fold.train).push_back(row);
  return fold;
}

/// The rows to learn from and to hold out, ascending. Both are empty without early stopping.
template <class S>
Fold validation_split(const S& step, const Task& task) {
  constexpr std::size_t most_rows_without = 10'000;
  if (step.early_stopping == EarlyStopping::off) return {};
  if (step.early_stopping == EarlyStopping::automatic && task.rows() <= most_rows_without) return {};
  const Roles& roles = task.roles();
  SplitBy by = step.validation_by;
  if (by == SplitBy::roles && roles.group.empty() && roles.time.empty()) {
    by = Classifies<S> ? SplitBy::classes : SplitBy::chance;
  }
  static constexpr std::string_view advice =
      "early stopping cannot hold rows out: {}. Set {}, or early_stopping to off";
  try {
    const Seed seed = Random{step.seed}.bits() >> 32;
    const Fold fold = split_rows(task, {.test_size = step.validation_fraction, .seed = seed, .by = by});
    return in_order(fold.test, task.rows());
  } catch (const OptionError& error) {
    throw OptionError{advice, error.what(), "validation_by"};
  } catch (const DataError& error) {
    throw DataError{advice, error.what(), "validation_fraction or validation_by"};
  }
}

/// Follows the loss of the held-out rows from round to round.
class Validation {
 public:
  Validation(Table table, ScoredRows rows, std::span<const double> baseline, double tol)
      : table_{std::move(table)}, schema_{Schema::of(table_)}, rows_{std::move(rows)} {
    rows_.start_from(baseline);
    losses_.push_back(rows_.loss());
    least_gain_ = tol * losses_.front();
  }

  void add(const std::vector<Tree>& round) {
    TreeEnsemble{round, schema_, round.size()}.add_to(rows_.scores(), table_, 0, round.size(),
                                                      1 / rows_.targets().unit);
    losses_.push_back(rows_.loss());
    const double loss = losses_.back();
    if (best_round_ == 0 || loss < losses_[best_round_]) best_round_ = losses_.size() - 1;
    if (last_gain_ == 0 || loss < losses_[last_gain_] - least_gain_) last_gain_ = losses_.size() - 1;
  }

  std::size_t best_round() const { return best_round_; }
  std::size_t rounds_without_gain() const { return losses_.size() - 1 - last_gain_; }

  /// The losses so far, in the user's unit.
  std::vector<double> losses(Loss loss) const {
    const double unit = rows_.targets().unit;
    std::vector<double> shown = losses_;
    for (double& each : shown)
      each = std::min(each * unit * (loss == Loss::squared_error ? unit : 1), above_all);
    return shown;
  }

 private:
  Table table_;
  Schema schema_;
  ScoredRows rows_;
  std::vector<double> losses_;
  double least_gain_ = 0;
  std::size_t best_round_ = 0;
  std::size_t last_gain_ = 0;
};

Objective objective_of(const HistGradientBoostingClassifier& /*step*/) { return {Loss::log_loss}; }

Objective objective_of(const HistGradientBoostingRegressor& step) {
  if (step.loss != BoostingLoss::quantile && step.quantile != 0.5) {
    throw OptionError{"quantile is {}, but only the quantile loss reads it; set loss to quantile",
                      step.quantile};
  }
  return {step.loss == BoostingLoss::squared_error ? Loss::squared_error : Loss::quantile, step.quantile};
}

/// A text that is equal for steps that bin the same rows in the same way.
template <class S>
std::string binning_of(const S& step, bool holds_rows_out) {
  std::string bins = fmt::format("{}{}", step.max_bins, weighing_of(step));
  if (!holds_rows_out) return bins;
  return fmt::format("{} {} {} {}", step.validation_fraction, static_cast<int>(step.validation_by), step.seed,
                     bins);
}

template <class S>
FittedBoosting fit_boosting(const S& step, const Task& task, Memo& memo) {
  const Objective objective = objective_of(step);
  BoostingPlan plan = plan_for(step, task, objective);
  const Targets targets = targets_for(step, task);
  const Fold split = validation_split(step, task);
  const Rows& held_out = split.test;
  const Targets trained = held_out.empty() ? targets : targets.take(split.train);
  const auto bins = memo.get<BinnedTable>(binning_of(step, !held_out.empty()), [&] {
    return bin_table(task.features(), split.train, trained, limit_of(step.max_bins));
  });
  Booster booster{*bins, trained, std::move(plan)};
  std::vector<double> baseline = booster.baseline();
  std::optional<Validation> validation;
  if (!held_out.empty()) {
    validation.emplace(task.features().take(held_out), ScoredRows{targets.take(held_out), objective},
                       baseline, step.tol);
  }

  std::vector<Tree> all;
  const std::size_t rounds = limit_of(step.max_iter);
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<Tree> grown = booster.boost(round);
    if (validation) validation->add(grown);
    std::ranges::move(grown, std::back_inserter(all));
    const bool stops = validation && validation->rounds_without_gain() >= limit_of(step.n_iter_no_change);
    report_progress({.activity = "boosting", .done = round + 1, .total = rounds, .stopped_early = stops});
    if (stops) break;
  }
  const std::size_t scores = baseline.size();
  if (validation) all.resize(validation->best_round() * scores);
  for (double& score : baseline) score *= targets.unit;
  return {kind_of<S>, std::move(baseline), TreeEnsemble{std::move(all), Schema::of(task.features()), scores},
          validation ? validation->losses(objective.loss) : std::vector<double>{}};
}

template <class S>
void declare_boosting(Options& options, S& step) {
  options.add("learning_rate", step.learning_rate, above(0),
              "The share of each tree's correction that is applied");
  options.add("max_iter", step.max_iter, at_least(1), "The most rounds");
  options.add("l2_regularization", step.l2_regularization, at_least(0), "Shrinks the values of light leaves");
  options.add("max_features", step.max_features, above(0).up_to(1),
              "The share of the columns that a node chooses from");
  options.add("subsample", step.subsample, above(0).up_to(1), "The chance that a row takes part in a round");
  options.add("max_bins", step.max_bins, at_least(2).up_to(255), "The most bins in a column");
  options.add("monotonic_cst", step.monotonic_cst,
              "Columns that may only raise or lower the output, as area:1,age:-1");
  options.add(
      "early_stopping", step.early_stopping, {"auto", "true", "false"},
      "Whether to hold rows out and stop when their loss no longer falls; auto does above 10,000 rows");
  options.add("validation_fraction", step.validation_fraction, above(0).below(1),
              "The share that is held out");
  options.add("validation_by", step.validation_by, {"roles", "chance", "classes", "group", "time"},
              "What the held-out split respects");
  options.add("n_iter_no_change", step.n_iter_no_change, at_least(1),
              "Stops after this many rounds with no gain");
  options.add("tol", step.tol, at_least(0),
              "The least gain that counts, as a share of the loss with no trees");
  declare_tree(options, step);
}

Array<double> outputs_of(const FittedBoosting& model, std::span<const double> scores) {
  if (model.kind == Kind::regressor) return std::vector(scores.begin(), scores.end());
  const std::size_t rows = scores.size() / model.baseline.size();
  const std::size_t classes = std::max<std::size_t>(model.baseline.size(), 2);
  Buffer<double> probabilities{classes * rows};
  write_probabilities(scores.data(), classes, rows, probabilities.data());
  return probabilities;
}

/// The rounds that a fit of at most `max_iter` would have kept, given one that was allowed more.
std::size_t rounds_kept(const FittedBoosting& longest, std::size_t max_iter) {
  if (max_iter >= longest.rounds()) return longest.rounds();
  if (longest.validation_loss.empty()) return max_iter;
  const Array<double> losses = longest.validation_loss.slice(1, max_iter);
  return std::ranges::min_element(losses) - losses.begin() + 1;
}

template <class S>
std::vector<Array<double>> predict_with_each(std::span<const S> steps, const Task& task, const Table& table,
                                             Memo& memo) {
  const FittedBoosting longest = fit_boosting(*std::ranges::max_element(steps, {}, &S::max_iter), task, memo);
  std::multimap<std::size_t, std::size_t> positions_by_trees;
  for (std::size_t i = 0; i < steps.size(); ++i)
    positions_by_trees.emplace(rounds_kept(longest, steps[i].max_iter) * longest.baseline.size(), i);

  std::vector<Array<double>> outputs(steps.size());
  const Buffer<double> scores = repeated(longest.baseline, table.rows());
  for (std::size_t added = 0; const auto [trees, position] : positions_by_trees) {
    longest.ensemble.add_to(scores, table, added, trees - added);
    added = trees;
    outputs[position] = outputs_of(longest, scores);
  }
  return outputs;
}

Traits boosting_traits(Kind kind) {
  return tree_traits(kind, {"max_iter"}, "min_samples_leaf counts rows, whatever their weights");
}

}  // namespace

std::vector<double> FittedBoosting::feature_importances() const {
  return ensemble.importances(TreeEnsemble::Weighing::by_gain);
}

Array<double> FittedBoosting::predict(const Table& table) const {
  const Buffer<double> scores = repeated(baseline, table.rows());
  ensemble.add_to(scores, table, 0, trees().size());
  return outputs_of(*this, scores);
}

void FittedBoosting::plan_row(RowPlan& plan) const {
  const std::span<double> scores = ensemble.plan_sums(plan, baseline);
  if (kind == Kind::regressor) return plan.give(scores);
  const std::span<double> probabilities = plan.room(std::max<std::size_t>(scores.size(), 2));
  plan.add([=] { to_probabilities(scores.data(), probabilities.size(), 1, 1, probabilities.data()); });
  plan.give(probabilities);
}

Table FittedBoosting::statistics(const Signature& signature) const {
  return importance_table(signature, feature_importances());
}

void FittedBoosting::save(ArchiveWriter& archive) const {
  ensemble.save(archive);
  archive.put_array("baseline", baseline);
  archive.put_array("validation_loss", validation_loss);
}

FittedBoosting FittedBoosting::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t scores = scores_for(signature.output_count());
  FittedBoosting fitted{signature.kind, archive.finite_array("baseline", scores),
                        TreeEnsemble::load(archive, signature.inputs, scores, 1),
                        archive.finite_array("validation_loss")};
  archive.require(fitted.trees().size() % scores == 0, "a tree for each score in each round");
  return fitted;
}

Traits HistGradientBoostingClassifier::traits() { return boosting_traits(Kind::classifier); }

void HistGradientBoostingClassifier::declare(Options& options) { declare_boosting(options, *this); }

FittedBoosting HistGradientBoostingClassifier::learn(const Task& task) const {
  Memo unshared;
  return fit_boosting(*this, task, unshared);
}

Traits HistGradientBoostingRegressor::traits() { return boosting_traits(Kind::regressor); }

void HistGradientBoostingRegressor::declare(Options& options) {
  options.add("loss", loss, {"squared_error", "absolute_error", "quantile"}, "What it minimises");
  options.add("quantile", quantile, above(0).below(1), "For the quantile loss, which one");
  declare_boosting(options, *this);
}

FittedBoosting HistGradientBoostingRegressor::learn(const Task& task) const {
  Memo unshared;
  return fit_boosting(*this, task, unshared);
}

std::vector<Array<double>> HistGradientBoostingClassifier::predict_each(
    std::span<const HistGradientBoostingClassifier> steps, const Task& task, const Table& table, Memo& memo) {
  return predict_with_each(steps, task, table, memo);
}

std::vector<Array<double>> HistGradientBoostingRegressor::predict_each(
    std::span<const HistGradientBoostingRegressor> steps, const Task& task, const Table& table, Memo& memo) {
  return predict_with_each(steps, task, table, memo);
}

void staged_outputs(const Model& boosting, const Table& table,
                    const std::function<void(std::size_t, const Array<double>&)>& visit) {
  const FittedBoosting& model = boosting.learned<HistGradientBoostingClassifier>();
  const Table checked = boosting.checked(table);
  const Buffer<double> scores = repeated(model.baseline, table.rows());
  const std::size_t per_round = model.baseline.size();
  for (std::size_t round = 0; round < model.rounds(); ++round) {
    model.ensemble.add_to(scores, checked, round * per_round, per_round);
    visit(round + 1, outputs_of(model, scores));
  }
}

}  // namespace cauce
