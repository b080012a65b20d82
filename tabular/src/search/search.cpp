#include <cauce/core/declarations.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/core/row_plan.hpp>

#include "families.hpp"
#include "sampler.hpp"
#include "search_run.hpp"

namespace cauce {
namespace {

using namespace search;

/// Checks the space against the estimator, and returns the kind that all its candidates have.
Kind kind_of(const Step& estimator, const Space& space) {
  const std::vector<Candidate> candidates = specimens(estimator, space);
  const Kind kind = estimator_kind(candidates.front().step);
  for (const Candidate& candidate : candidates) {
    if (estimator_kind(candidate.step) != kind)
      throw OptionError{"the search has both classifiers and regressors, whose scores cannot be compared"};
  }
  return kind;
}

std::vector<Point> random_points(Sampler& sampler, std::size_t count) {
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> point = sampler.at_random();
    if (!point) break;
    points.push_back(*std::move(point));
  }
  return points;
}

}  // namespace

Search::Search(Strategy strategy, Step estimator, Space space, Draws draws, SearchOptions options)
    : strategy_{strategy},
      parts_{{"estimator", std::move(estimator)}},
      space_{std::move(space)},
      draws_{draws},
      options_{std::move(options)} {}

Search::Verdict Search::run(const Task& task) const {
  constexpr std::size_t unguided_draws = 10;
  validate_options("the search", *this);
  const Step& estimator = parts_.front().step;
  const Kind kind = kind_of(estimator, space_);
  const bool is_guided = strategy_ == Strategy::guided;
  Sampler sampler{space_, draws_.seed};
  std::vector<Point> points =
      strategy_ == Strategy::grid
          ? all_points(space_, max_candidates)
          : random_points(sampler, is_guided ? std::min(draws_.n_iter, unguided_draws) : draws_.n_iter);

  const std::size_t planned = is_guided ? draws_.n_iter : points.size();
  SearchRun search{estimator, space_, kind, task, options_, planned};
  for (std::size_t drawn = points.size(); search.score(std::move(points)) && drawn < planned; ++drawn) {
    std::optional<Point> next = sampler.guided_by(search.ranked_points());
    if (!next) break;
    points = {*std::move(next)};
  }
  return search.verdict();
}

Traits Search::traits() const {
  Traits traits = composite_traits(parts_);
  traits.kind = kind_of(parts_.front().step, space_);
  traits.kind_varies = true;
  traits.exemptions.push_back({Check::weights, "copies of a row fall in different folds"});
  traits.exemptions.push_back(
      {Check::persistence, "its space, folds and metrics are code, which JSON cannot hold"});
  return traits;
}

void Search::declare(Options& options) {
  if (strategy_ != Strategy::grid) {
    options.add("n_iter", draws_.n_iter, at_least(1).up_to(max_candidates), "How many candidates are drawn");
    options.add("seed", draws_.seed, "Seeds the draws");
  }
  options.add("time_budget", options_.time_budget, above(0), "Seconds after which the search ends");
  options.add_parts(parts_);
}

Names Search::inputs(const Table& features) const {
  std::set<std::string> read;
  for (const Candidate& candidate : specimens(parts_.front().step, space_)) {
    for (std::string& name : candidate.step.inputs(features)) read.insert(std::move(name));
  }
  Names names = features.names();
  std::erase_if(names, [&](const std::string& name) { return !read.contains(name); });
  return names;
}

FittedSearch Search::learn(const Task& task) const {
  auto [results, best] = run(task);
  // Unlike other parts, the best is served alone, so it must carry the declarations and a profile.
  const Declarations declared = task.declarations().filtered(
      [&](const Declaration& column) { return task.features().find(column.name) != nullptr; });
  return {{{"best", best.fit(task.with_declarations(declared))}}, std::move(results)};
}

void FittedSearch::plan_row(RowPlan& plan) const { plan.forward(best(), plan.inputs()); }

Table FittedSearch::statistics(const Signature& /*signature*/) const {
  // Without the seconds, the same search saves the same bytes.
  return results.table.find("seconds") != nullptr ? results.table.drop({"seconds"}) : results.table;
}

void FittedSearch::save(ArchiveWriter& archive) const {
  archive.put_parts(parts);
  archive.put("metric", results.metric);
  archive.put("best_index", results.best_index);
  const Table table = statistics({});
  archive.put("columns", table.names());
  ArchiveWriter columns = archive.child("results");
  for (std::size_t i = 0; i < table.columns().size(); ++i) columns.put_column(std::to_string(i), table[i]);

  Names paths;
  for (const Setting& option : results.best_options) {
    archive.put("best_value_" + std::to_string(paths.size()), option.value);
    paths.push_back(option.name);
  }
  archive.put("best_paths", paths);
}

FittedSearch FittedSearch::load(const ArchiveReader& archive, const Signature& signature) {
  FittedSearch fitted{archive.parts(), {}};
  archive.require(fitted.parts.size() == 1 && fitted.best().kind() == signature.kind &&
                      fitted.best().classes().names() == signature.classes.names(),
                  "a search holds one estimator, with its kind and classes");
  std::vector<NamedColumn> columns;
  for (std::string& name : archive.get<Names>("columns"))
    columns.push_back({std::move(name), archive.child("results").column(std::to_string(columns.size()))});

  SearchResults& results = fitted.results;
  results.table = Table{std::move(columns)};
  results.metric = archive.get<std::string>("metric");
  results.best_index = archive.get<std::size_t>("best_index");
  archive.require(results.best_index < results.table.rows(), "the best candidate is among the results");
  results.best_score = results.table["mean_" + results.metric].numbers()[results.best_index];
  for (std::string& path : archive.get<Names>("best_paths")) {
    const std::string key = "best_value_" + std::to_string(results.best_options.size());
    results.best_options.push_back({std::move(path), archive.get<Value>(key)});
  }
  return fitted;
}

Registry with_fitted_searches(const Registry& registry) {
  Traits traits = composite_traits({});
  traits.kind_varies = true;
  Registry more = registry;
  for (const std::string_view name : {GridSearch::name, RandomSearch::name, TpeSearch::name})
    more = more.with_fitted<FittedSearch>(name, traits);
  return more;
}

}  // namespace cauce
