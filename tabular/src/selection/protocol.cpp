#include <cauce/core/observer.hpp>
#include <cauce/tabular/protocol.hpp>
#include <cauce/tabular/standard_pipelines.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "inner_observer.hpp"
#include "protocol_record.hpp"

namespace cauce {
namespace {

struct Audited {
  std::vector<AuditFinding> findings;
  Names left_out;
};

/// Stops on a leak that is not allowed, and warns of all else.
Audited act_on(std::vector<AuditFinding> findings, const Names& allowed) {
  const auto is_allowed = [&](const AuditFinding& finding) {
    return std::ranges::count(allowed, finding.column) > 0;
  };
  std::string causes;
  Names leaks;
  for (const AuditFinding& finding : findings) {
    if (finding.risk != Risk::gives_away_target || is_allowed(finding)) continue;
    causes += finding.message + ".\n";
    leaks.push_back(finding.column);
  }
  if (!leaks.empty())
    throw LeakError{causes + "Allow only what is known when a prediction is asked for", leaks};

  Names left_out;
  for (const AuditFinding& finding : findings) {
    const bool is_left_out = finding.risk == Risk::identifier && !is_allowed(finding);
    if (is_left_out) left_out.push_back(finding.column);
    warn(finding.message + (is_left_out ? ". It was left out" : ""));
  }
  return {std::move(findings), std::move(left_out)};
}

/// On a large test set the interval is narrow, and fewer samples show that.
BootstrapOptions bootstrap_for(const Task& test, Seed seed) {
  return {.resamples = std::clamp<std::size_t>(10'000'000 / test.rows(), 200, 1000), .seed = seed};
}

}  // namespace

LeakError::LeakError(std::string_view message, Names leaking)
    : DataError{"{}", message}, columns{std::move(leaking)} {}

Space standard_space(Kind kind, Seed seed) {
  const auto family = [&](const std::string& name, bool is_seeded) {
    const Step pipeline = standard_pipeline(name, kind);
    return Dimension{"estimator", {Choice{name, is_seeded ? pipeline.with("model.seed", seed) : pipeline}}};
  };
  const bool classifies = kind == Kind::classifier;
  const Space linear{family(classifies ? "logistic" : "ridge", false),
                     {classifies ? "model.C" : "model.alpha", {0.01, 0.1, 1.0, 10.0, 100.0}}};
  const Space boosting{
      family("boosting", true), {"model.max_leaf_nodes", {7, 31}}, {"model.max_iter", {25, 50, 100, 200}}};
  const Space forest{family("forest", true),
                     {"model.max_features", {classifies ? Value{"sqrt"} : Value{0.33}}},
                     {"model.min_samples_split", {2, 10, 40}}};
  return linear + boosting + forest;
}

Protocol run_protocol(const Task& task, const ProtocolOptions& options) {
  task.features().select(options.allowed);  // Throws for a name that is no feature.
  task.target();
  const Task grouped = with_repeating_id_as_group(task);
  const Kind kind = task.roles().problem == Problem::regression ? Kind::regressor : Kind::classifier;
  const Scorer metric = options.metric.value_or(Scorer::main_for(kind));
  metric.require_suits(kind, task.roles());
  const Seed seed = options.folds.seed;

  Fold rows = split_rows(grouped, {options.test_size, seed, options.folds.by});
  const Task test = grouped.take(rows.test);
  Task train = grouped.take(rows.train);
  auto [findings, left_out] = act_on(audit(train, test), options.allowed);
  train = train.with_features(train.features().drop(left_out));
  if (train.features().columns().empty()) throw DataError{"no column is left to predict from"};

  const Step dummy = standard_pipeline("dummy", kind);
  const GridSearch search{dummy,
                          options.space.value_or(standard_space(kind, seed)),
                          {options.folds, {metric}, options.time_budget, options.journal}};
  auto [results, best] = search.run(train);
  const Model model = best.fit(train);

  const Outcomes tested = outcomes_of(model, test);
  const Model baseline = dummy.fit(train);
  const Outcomes guessed = outcomes_of(baseline, test);
  const BootstrapOptions bootstrap = bootstrap_for(test, seed);
  Protocol done{.model = model,
                .search = std::move(results),
                .test = evaluate(model, test, {metric}),
                .baseline = quietly([&] { return evaluate(baseline, test, {metric}); }),
                .score = bootstrap_interval(metric, tested, bootstrap),
                .against_baseline = quietly([&] { return compare(metric, tested, guessed, bootstrap); }),
                .findings = std::move(findings),
                .left_out = std::move(left_out),
                .rows = std::move(rows),
                .json = {}};
  done.json = record_of(done, grouped, best, metric, options);
  return done;
}

std::string format_as(const Protocol& protocol) {
  Names metrics;
  std::vector<double> scores;
  std::vector<double> baselines;
  for (const auto& [metric, value] : protocol.test.scores) {
    metrics.push_back(metric);
    scores.push_back(value);
    baselines.push_back(protocol.baseline[metric]);
  }
  const Table table{{"metric", Column::of_names(metrics)},
                    {"model", Column::of_numbers(std::move(scores))},
                    {"baseline", Column::of_numbers(std::move(baselines))}};
  const Comparison& comparison = protocol.against_baseline;
  std::string_view verdict = comparison.lead.low > 0 ? "beats the baseline" : "is worse than the baseline";
  if (comparison.is_noise()) verdict = "cannot be told from the baseline";
  return fmt::format(
      "The best of {} candidates, cross-validated on {} rows:\n{}\n\nThe first, tested once on {} other "
      "rows{}:\n{}\n\n"
      "Its {} is {:.5g}, with a 95% interval from {:.5g} to {:.5g}. It {}.",
      protocol.search.table.rows(), protocol.rows.train.size(), protocol.search.leaders(5),
      protocol.rows.test.size(),
      protocol.test.positive.empty() ? "" : fmt::format(", with '{}' as positive", protocol.test.positive),
      table, comparison.metric, protocol.score.value, protocol.score.low, protocol.score.high, verdict);
}

}  // namespace cauce
