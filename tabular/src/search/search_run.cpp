#include "search_run.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/sha256.hpp>
#include <cauce/core/version.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace cauce::search {
namespace {

constexpr std::string_view activity = "searching";

std::vector<Scorer> checked_metrics(const SearchOptions& options, Kind kind, const Task& task) {
  std::vector<Scorer> metrics = options.metrics;
  if (metrics.empty()) metrics.push_back(Scorer::main_for(kind));
  require_suited(metrics, kind, task);
  return metrics;
}

/// Everything but the candidate that decides a score.
std::string conditions_of(const Task& task, std::span<const Fold> folds, std::span<const Scorer> metrics) {
  const Roles& roles = task.roles();
  const Names words{std::string{version()}, data_hash(task), roles.target,
                    roles.weight,           roles.group,     roles.time,
                    roles.positive};
  Sha256 sum;
  sum.add(fmt::format("{} {} {}", words, roles.ids, static_cast<int>(roles.problem)));
  for (const Scorer& metric : metrics) sum.add(metric.name() + '\n');
  for (const auto& [train, test] : folds)
    sum.add(fmt::format("{} {}\n", train.size(), test.size()))
        .add(std::as_bytes(std::span{train}))
        .add(std::as_bytes(std::span{test}));
  return sum.hex();
}

}  // namespace

SearchRun::SearchRun(const Step& estimator, const Space& space, Kind kind, const Task& task,
                     const SearchOptions& options, std::size_t planned)
    : estimator_{estimator},
      space_{space},
      time_budget_{options.time_budget},
      planned_{planned},
      metrics_{checked_metrics(options, kind, task)},
      folds_{options.cv.split(task)},
      examiner_{task, kind, folds_, metrics_} {
  if (!options.journal.empty()) journal_.emplace(options.journal, conditions_of(task, folds_, metrics_));
}

bool SearchRun::score(std::vector<Point> points) {
  std::vector<std::optional<Candidate>> candidates(points.size());
  parallel_blocks(points.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) candidates[i].emplace(estimator_, space_, points[i]);
  });

  std::map<const Candidate*, Trial> trials;
  std::vector<const Candidate*> pending;
  for (const std::optional<Candidate>& candidate : candidates) {
    auto noted = journal_ ? journal_->find(*candidate, metrics_.size() * folds_.size()) : std::nullopt;
    if (noted) {
      count(trials[&*candidate] = *std::move(noted));
    } else {
      pending.push_back(&*candidate);
    }
  }
  try {
    const ObserverScope scope{*this};
    examiner_.examine(pending, [&](const Candidate& candidate, Trial trial) {
      // A failure may have had a passing cause, so it is tried again.
      if (journal_ && !trial.error) journal_->note(candidate, trial);
      count(trials[&candidate] = std::move(trial));
    });
  } catch (const Cancelled&) {
    if (outer().cancelled() || !is_out_of_time()) throw;
  }

  for (std::size_t i = 0; i < points.size(); ++i) {
    if (const auto found = trials.find(&*candidates[i]); found != trials.end())
      finished_.push_back({std::move(points[i]), *std::move(candidates[i]), std::move(found->second)});
  }
  return trials.size() == points.size();
}

std::vector<Point> SearchRun::ranked_points() const {
  std::vector<Point> points;
  for (const std::size_t position : ranking(finished_, metrics_)) points.push_back(finished_[position].point);
  return points;
}

Search::Verdict SearchRun::verdict() {
  if (done_ < planned_) {
    outer().on_progress({.activity = activity, .done = done_, .total = planned_, .stopped_early = true});
    if (is_out_of_time())
      warn(fmt::format("the time budget ran out after {} of {} candidates", done_, planned_));
  }
  SearchResults results = results_of(finished_, metrics_);
  const Step best = finished_[results.best_index].candidate.step;
  return {std::move(results), best};
}

bool SearchRun::cancelled() { return outer().cancelled() || is_out_of_time(); }

bool SearchRun::is_out_of_time() const {
  return time_budget_ && watch_.seconds() > *time_budget_ && !std::isnan(best_score_);
}

void SearchRun::count(const Trial& trial) {
  const double score = mean_score(trial, 0, metrics_.size());
  if (std::isnan(best_score_) || metrics_[0].lead(score, best_score_) > 0) best_score_ = score;
  const std::string detail = fmt::format("best {} {:.5g}", metrics_[0].name(), best_score_.load());
  outer().on_progress({.activity = activity, .done = ++done_, .total = planned_, .detail = detail});
}

}  // namespace cauce::search
