#include "examiner.hpp"

#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <atomic>

#include "selection/scoring.hpp"

namespace cauce::search {

/// A candidate on its way through the folds. Each fold writes only its own scores.
struct Examiner::Sitting {
  const Candidate* candidate;
  Rows lineage;  ///< A number for each stage's key, counted as they first appear.
  Trial trial;
  std::size_t folds_done = 0;
  std::map<std::size_t, std::string> errors = {};

  std::span<const std::size_t> prefix() const { return std::span{lineage}.first(lineage.size() - 1); }
  const Part& estimator() const { return candidate->stages.back().part; }
};

namespace {

/// Cuts the items into runs of neighbours that belong together.
template <class T, class Together>
std::vector<std::span<const T>> runs_of(std::span<const T> items, const Together& together) {
  std::vector<std::span<const T>> runs;
  while (!items.empty()) {
    const auto end = std::find_if_not(items.begin() + 1, items.end(),
                                      [&](const T& item) { return together(items.front(), item); });
    runs.push_back(items.first(end - items.begin()));
    items = items.subspan(runs.back().size());
  }
  return runs;
}

}  // namespace

Examiner::Examiner(const Task& task, Kind kind, std::span<const Fold> folds, std::span<const Scorer> metrics)
    : folds_{folds}, metrics_{metrics}, prefixes_{task.unprofiled()} {
  for (const Fold& fold : folds) keys_.push_back(key_for(task, fold.test, kind));
}

void Examiner::examine(std::span<const Candidate* const> candidates, const Report& report) {
  std::map<std::string_view, std::size_t> numbers;
  std::vector<Sitting> sittings;
  for (const Candidate* candidate : candidates) {
    Rows lineage;
    for (const Stage& stage : candidate->stages)
      lineage.push_back(numbers.try_emplace(stage.key, numbers.size()).first->second);
    sittings.push_back(
        {candidate, std::move(lineage), {std::vector(metrics_.size() * folds_.size(), missing_number)}});
  }
  std::vector<Sitting*> order(sittings.size());
  std::ranges::transform(sittings, order.begin(), [](Sitting& sitting) { return &sitting; });
  std::ranges::stable_sort(order, {}, &Sitting::lineage);
  const auto waves = runs_of<Sitting*>(
      order, [](const Sitting* a, const Sitting* b) { return std::ranges::equal(a->prefix(), b->prefix()); });

  // Each fold in hand is a copy of the table, so many folds are taken a few at a time.
  const std::size_t folds_at_once = std::max<std::size_t>(10, thread_count());
  for (std::size_t first = 0; first < folds_.size(); first += folds_at_once) {
    for (const std::span<Sitting* const> wave : waves)
      examine_wave(wave, first, std::min(folds_at_once, folds_.size() - first), report);
  }
}

void Examiner::examine_wave(Sittings wave, std::size_t first_fold, std::size_t fold_count,
                            const Report& report) {
  const std::span<const Stage> stages = wave.front()->candidate->stages;
  const PreparedFolds prepared =
      prefixes_.after(stages.first(stages.size() - 1), folds_.subspan(first_fold, fold_count));
  const std::vector<Sittings> groups = runs_of(wave, [](const Sitting* a, const Sitting* b) {
    return a->lineage == b->lineage && a->estimator().step.shares_work();
  });

  std::mutex mutex;
  // Jobs are taken in order, so that a search that is cut short has finished whole candidates.
  std::atomic<std::size_t> next_job = 0;
  parallel_for(groups.size() * fold_count, [&](std::size_t /*any*/) {
    throw_if_cancelled();
    const std::size_t job = next_job++;
    const Sittings group = groups[job / fold_count];
    const std::size_t fold = first_fold + job % fold_count;
    const Stopwatch watch;
    const std::vector<Failure> failures = examine_group(group, (*prepared)[job % fold_count], fold);
    const double seconds = watch.seconds() / group.size();

    const std::scoped_lock lock{mutex};
    for (std::size_t i = 0; Sitting* sitting : group) {
      if (const Failure& failure = failures[i++]) sitting->errors[fold] = *failure;
      sitting->trial.seconds += seconds;
      if (++sitting->folds_done < folds_.size()) continue;
      if (!sitting->errors.empty()) sitting->trial.error = sitting->errors.begin()->second;
      report(*sitting->candidate, std::move(sitting->trial));
    }
  });
}

std::vector<Failure> Examiner::examine_group(Sittings group, PreparedFold& prepared, std::size_t fold) const {
  std::vector<Failure> failures(group.size());
  if (!prepared.train) return std::vector<Failure>(group.size(), prepared.error);
  const Part& first = group.front()->estimator();
  const auto together = [&] {
    std::vector<Step> steps;
    for (const Sitting* sitting : group) steps.push_back(sitting->estimator().step);
    const Task train = first.select(*prepared.train);
    // Estimators that read other columns must not share a memo.
    const std::string columns = to_string(first.step.inputs(train.features()));
    const auto memo =
        prepared.memos.get<std::unique_ptr<Memo>>(columns, [] { return std::make_unique<Memo>(); });
    auto [signature, outputs] = Step::predict_each(steps, train, prepared.test, **memo);
    for (std::size_t i = 0; i < group.size(); ++i)
      score(*group[i], keys_[fold].mark(std::move(outputs.at(i)), signature.classes), fold);
  };
  // If the shared fit fails, perhaps for the sake of one candidate, each gets a fit of its own.
  if (first.step.shares_work() && !failure_of(together)) return failures;
  std::ranges::transform(group, failures.begin(), [&](Sitting* sitting) {
    return failure_of([&] {
      const Part& part = sitting->estimator();
      score(*sitting, keys_[fold].mark(part.step.fit(part.select(*prepared.train)), prepared.test), fold);
    });
  });
  return failures;
}

void Examiner::score(Sitting& sitting, const Outcomes& outcomes, std::size_t fold) const {
  for (std::size_t metric = 0; metric < metrics_.size(); ++metric)
    sitting.trial.scores[metric * folds_.size() + fold] = metrics_[metric](outcomes);
}

}  // namespace cauce::search
