// One search under way: what it has finished, its journal, its clock and its progress.
#pragma once

#include <atomic>

#include "examiner.hpp"
#include "journal.hpp"
#include "results.hpp"
#include "selection/inner_observer.hpp"
#include "selection/scoring.hpp"

namespace cauce::search {

class SearchRun : InnerObserver {
 public:
  /// Checks the options against the task before any fit. `planned` is how many candidates are to come.
  SearchRun(const Step& estimator, const Space& space, Kind kind, const Task& task,
            const SearchOptions& options, std::size_t planned);

  /// Scores the points. Returns false if the time ran out first.
  bool score(std::vector<Point> points);
  /// The finished points, best first.
  std::vector<Point> ranked_points() const;
  /// Ends the run.
  Search::Verdict verdict();

 private:
  bool cancelled() override;
  /// Never before some candidate has a score.
  bool is_out_of_time() const;
  void count(const Trial& trial);

  const Step& estimator_;
  const Space& space_;
  std::optional<double> time_budget_;
  std::size_t planned_;
  Stopwatch watch_;
  std::vector<Scorer> metrics_;
  std::vector<Fold> folds_;
  Examiner examiner_;
  std::optional<Journal> journal_;
  std::vector<Finished> finished_;
  std::size_t done_ = 0;
  std::atomic<double> best_score_ = missing_number;
};

}  // namespace cauce::search
