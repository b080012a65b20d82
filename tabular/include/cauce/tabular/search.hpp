/// Choosing among whole pipelines by cross-validation. A search is itself an estimator.
///
///     const auto search = GridSearch{pipeline, {{"model.C", {0.1, 1.0, 10.0}}}}.fit(train);
///     fmt::print("{}\n", search->results);
///     search->best().save("service.cauce");
#pragma once

#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/scorer.hpp>
#include <cauce/tabular/search_space.hpp>

namespace cauce {

/// How to score the candidates.
struct SearchOptions {
  Splitter cv = {};                  ///< A splitter, or a number of folds that follow the task's roles.
  std::vector<Scorer> metrics = {};  ///< The first decides. By default, log_loss or rmse.
  /// Seconds after which the search makes do with the candidates that it has finished.
  std::optional<double> time_budget = {};
  /// A file that notes each finished candidate, so that running the same search again goes on from there.
  std::filesystem::path journal = {};
};

/// How many candidates to draw.
struct Draws {
  std::size_t n_iter = 10;  ///< All distinct, and so fewer if the space has no more.
  Seed seed = 0;            ///< Seeds the draws.
};

/// How each candidate did.
struct SearchResults {
  /// A row for each candidate: `param_<path>`, `mean_<metric>`, `std_<metric>`, `rank`, `seconds`, the cause
  /// of a failure as `error`, and the deciding scores as `fold_1` and so on. Failures and NaN rank last.
  Table table;
  std::string metric;                 ///< The deciding one.
  std::size_t best_index = 0;         ///< The best candidate's row; of equals, the first.
  double best_score = 0;              ///< Its mean score. As the best of many, it flatters the candidate.
  std::vector<Setting> best_options;  ///< Its choices, by path.

  /// The best `count` candidates, to read: their rank, their choices as one text, and their scores.
  Table leaders(std::size_t count = 10) const;
};

/// The leaders as aligned text. It lets fmt print the results.
std::string format_as(const SearchResults& results);

/// What a search learns.
struct FittedSearch {
  std::vector<FittedPart> parts;  ///< Just one, named "best".
  SearchResults results;          ///< A model file keeps all but the seconds.

  /// The best candidate, fitted on all the rows.
  const Model& best() const { return parts.front().model; }

  Array<double> predict(const Table& table) const { return best().outputs(table); }
  Rows choose(const Array<double>& outputs) const { return best().choose(outputs); }
  void plan_row(RowPlan& plan) const;
  Table statistics(const Signature& signature) const;
  void save(ArchiveWriter& archive) const;
  static FittedSearch load(const ArchiveReader& archive, const Signature& signature);
};

/// What the three searches share. A candidate that fails is recorded with its cause, and never wins.
class Search {
 public:
  using Learned = FittedSearch;

  /// The most candidates in one search.
  static constexpr std::size_t max_candidates = 1'000'000;

  /// The results, and the best candidate, not yet fitted.
  struct Verdict {
    SearchResults results;
    Step best;
  };

  /// Scores the candidates, and refits none. Throws DataError if none has a score.
  Verdict run(const Task& task) const;

  Traits traits() const;
  void declare(Options& options);
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;

 protected:
  enum class Strategy { grid, random, guided };
  Search(Strategy strategy, Step estimator, Space space, Draws draws, SearchOptions options);

 private:
  Strategy strategy_;
  std::vector<Part> parts_;
  Space space_;
  Draws draws_;
  SearchOptions options_;
};

/// Tries every combination, with the last dimension changing fastest.
struct GridSearch : Search {
  CAUCE_STEP(GridSearch);
  GridSearch(Step estimator, Space space, SearchOptions options = {})
      : Search{Strategy::grid, std::move(estimator), std::move(space), {}, std::move(options)} {}
};

/// Tries combinations drawn at random.
struct RandomSearch : Search {
  CAUCE_STEP(RandomSearch);
  RandomSearch(Step estimator, Space space, Draws draws = {}, SearchOptions options = {})
      : Search{Strategy::random, std::move(estimator), std::move(space), draws, std::move(options)} {}
};

/// Starts with 10 random combinations, and then draws each next one where good scores are likeliest, by a
/// tree-structured Parzen estimator.
struct TpeSearch : Search {
  CAUCE_STEP(TpeSearch);
  TpeSearch(Step estimator, Space space, Draws draws = {.n_iter = 50}, SearchOptions options = {})
      : Search{Strategy::guided, std::move(estimator), std::move(space), draws, std::move(options)} {}
};

}  // namespace cauce
