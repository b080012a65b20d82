#include "steps/holdout.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cauce {
namespace {

constexpr std::size_t fewest_held_out = 5;

Fold all_for_training(const Task& task) {
  Rows rows(task.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return {std::move(rows), {}};
}

/// Moves to the training side each held-out row whose class is not there, or it could never be predicted.
void keep_every_class(const Task& task, Fold& fold) {
  const auto& [classes, codes] = task.labels();
  std::vector<bool> is_trained(classes.size());
  for (const std::size_t row : fold.train) is_trained[codes[row]] = true;
  const auto moved =
      std::ranges::stable_partition(fold.test, [&](std::size_t row) { return is_trained[codes[row]]; });
  fold.train.insert(fold.train.end(), moved.begin(), moved.end());
  fold.test.erase(moved.begin(), moved.end());
}

}  // namespace

Fold hold_out(const Task& task, std::optional<double> share, SplitBy by, Seed seed,
              std::string_view step_name) {
  if (!share) return all_for_training(task);
  std::string cause;
  try {
    Observer silent;  // What the split warns of is mended here.
    const ObserverScope scope{silent};
    Fold fold = split_rows(task, {.test_size = *share, .seed = Random{seed}.bits() >> 32, .by = by});
    if (task.roles().problem == Problem::classification) keep_every_class(task, fold);
    if (fold.test.size() >= fewest_held_out) return fold;
    cause = fmt::format("only {} of {} rows would be held out", fold.test.size(), task.rows());
  } catch (const OptionError& error) {
    throw OptionError{"{} holds rows out to stop early, but {}", step_name, error.what()};
  } catch (const DataError& error) {
    if (by != SplitBy::roles) throw;
    cause = error.what();
  }
  warn(fmt::format("{} trains on all rows and stops by their loss: {}", step_name, cause));
  return all_for_training(task);
}

}  // namespace cauce
