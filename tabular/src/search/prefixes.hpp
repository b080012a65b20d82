// The folds of a search as each candidate's estimator gets them. Each distinct prefix is fitted once a fold.
#pragma once

#include <cauce/core/memo.hpp>
#include <cauce/tabular/split.hpp>

#include <list>

#include "candidate.hpp"
#include "trial.hpp"

namespace cauce::search {

/// One fold after some transformers, which saw only its training rows.
struct PreparedFold {
  std::optional<Task> train;  ///< None if a transformer failed.
  Table test;
  std::string error;
  Memo memos;  ///< One for each choice of columns.
};

using PreparedFolds = std::shared_ptr<std::vector<PreparedFold>>;

/// Runs `work`, and returns the cause if it fails. Only a cancellation passes through.
Failure failure_of(const std::function<void()>& work);

class Prefixes {
 public:
  explicit Prefixes(Task task) : task_{std::move(task)} {}

  /// The folds after these stages. It keeps the shorter prefixes until it is asked for one that differs, and
  /// others as far as a small budget of memory goes.
  PreparedFolds after(std::span<const Stage> stages, std::span<const Fold> folds);

 private:
  struct Entry {
    std::string key;
    PreparedFolds folds;
  };

  PreparedFolds kept_or_made(const std::string& key, std::size_t count,
                             const std::function<void(std::size_t, PreparedFold&)>& prepare);
  void forget_beyond_budget(const std::string& wanted);

  Task task_;
  std::list<Entry> kept_;  // The latest used comes first.
};

}  // namespace cauce::search
