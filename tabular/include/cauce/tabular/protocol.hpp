/// From a task to a tested model in one call: lock a test set away, audit, search on the rest, refit, and
/// test once against a baseline.
///
///     const Protocol done = run_protocol(task);
///     fmt::print("{}\n", done);
///     done.model.save("service.cauce");
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/tabular/audit.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/search.hpp>
#include <cauce/tabular/uncertainty.hpp>

namespace cauce {

/// How to run the protocol.
struct ProtocolOptions {
  double test_size = 0.2;             ///< The share that is locked away.
  RoleFolds folds = {};               ///< The search's folds. Their `seed` and `by` also make the test set.
  std::optional<Scorer> metric = {};  ///< What the search goes by; by default, log_loss or rmse.
  /// The candidates: each of its grids sets "estimator". By default, `standard_space`.
  std::optional<Space> space = {};
  Names allowed = {};  ///< Columns to keep although they look like ids or give away the target.
  std::optional<double> time_budget = {};  ///< As in SearchOptions.
  std::filesystem::path journal = {};      ///< As in SearchOptions.
};

/// A linear model, a forest and boosting, each with its standard preparation and a small grid.
Space standard_space(Kind kind, Seed seed = 0);

/// What the protocol did, and what came of it.
struct Protocol {
  Model model;                         ///< The best candidate, fitted on the training rows.
  SearchResults search;                ///< How each candidate did on those rows.
  Evaluation test;                     ///< The model on the test rows.
  Evaluation baseline;                 ///< A dummy on the same rows.
  Interval score;                      ///< The model's test score by the search's metric.
  Comparison against_baseline;         ///< Whether it beats the dummy by more than noise.
  std::vector<AuditFinding> findings;  ///< The audit's. Each was also sent as a warning.
  Names left_out;                      ///< The columns that were no features because they look like ids.
  Fold rows;                           ///< The positions in the task of the training and test rows.
  std::string json;  ///< The record: data hash, rows, seeds, versions, criterion, threshold and scores.
};

/// Thrown when columns give away the target.
class LeakError : public DataError {
 public:
  LeakError(std::string_view message, Names leaking);

  Names columns;  ///< Those columns.
};

/// Runs the protocol. An id whose values repeat acts as the group, unless the task has one. Throws LeakError,
/// before any search, if a column that is not allowed gives away the target.
Protocol run_protocol(const Task& task, const ProtocolOptions& options = {});

/// The leading candidates, the test scores beside the baseline's, and the verdict. It lets fmt print them.
std::string format_as(const Protocol& protocol);

}  // namespace cauce
