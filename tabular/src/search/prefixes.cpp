#include "prefixes.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cauce::search {
namespace {

std::size_t cells_in(const std::vector<PreparedFold>& folds) {
  constexpr std::size_t least_for_a_fold = 1 << 12;
  std::size_t cells = 0;
  for (const PreparedFold& fold : folds) {
    const std::size_t rows = fold.train ? fold.train->rows() + fold.test.rows() : 0;
    cells += std::max(rows * fold.test.columns().size(), least_for_a_fold);
  }
  return cells;
}

void transform(const Part& part, const PreparedFold& before, PreparedFold& after) {
  const auto failure = failure_of([&] {
    if (!before.train) throw Error{"{}", before.error};
    auto [fitted, output] = part.step.fit_transform(part.select(*before.train));
    after.test = fitted.transform(before.test);
    after.train = std::move(output);
  });
  after.error = failure.value_or("");
}

}  // namespace

Failure failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  }
  return std::nullopt;
}

PreparedFolds Prefixes::after(std::span<const Stage> stages, std::span<const Fold> folds) {
  // Each key starts with the one before it.
  Names keys{fmt::format("{}\n", fmt::ptr(folds.data()))};
  for (const Stage& stage : stages) keys.push_back(keys.back() + stage.key + '\n');
  forget_beyond_budget(keys.back());

  PreparedFolds prepared = kept_or_made(keys[0], folds.size(), [&](std::size_t i, PreparedFold& fold) {
    fold.train = task_.take(folds[i].train);
    fold.test = task_.features().take(folds[i].test);
  });
  for (std::size_t depth = 0; depth < stages.size(); ++depth) {
    prepared = kept_or_made(keys[depth + 1], folds.size(), [&](std::size_t i, PreparedFold& fold) {
      transform(stages[depth].part, (*prepared)[i], fold);
    });
  }
  return prepared;
}

PreparedFolds Prefixes::kept_or_made(const std::string& key, std::size_t count,
                                     const std::function<void(std::size_t, PreparedFold&)>& prepare) {
  if (const auto found = std::ranges::find(kept_, key, &Entry::key); found != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, found);
  } else {
    const auto folds = std::make_shared<std::vector<PreparedFold>>(count);
    parallel_for(count, [&](std::size_t i) { prepare(i, (*folds)[i]); });
    kept_.push_front({key, folds});
  }
  return kept_.front().folds;
}

void Prefixes::forget_beyond_budget(const std::string& wanted) {
  constexpr std::size_t most_spare_cells = 1 << 23;
  std::size_t spare_cells = 0;
  std::erase_if(kept_, [&](const Entry& entry) {
    if (wanted.starts_with(entry.key)) return false;
    spare_cells += cells_in(*entry.folds);
    return spare_cells > most_spare_cells;
  });
}

}  // namespace cauce::search
