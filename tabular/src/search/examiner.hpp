// Scores candidates on the folds, and shares what work it can between them.
#pragma once

#include <cauce/tabular/scorer.hpp>

#include "metrics/answer_key.hpp"
#include "prefixes.hpp"
#include "trial.hpp"

namespace cauce::search {

class Examiner {
 public:
  /// Gets a candidate that has been through every fold. Calls do not overlap.
  using Report = std::function<void(const Candidate&, Trial)>;

  Examiner(const Task& task, Kind kind, std::span<const Fold> folds, std::span<const Scorer> metrics);

  /// Scores the candidates, roughly in their order.
  void examine(std::span<const Candidate* const> candidates, const Report& report);

 private:
  struct Sitting;
  using Sittings = std::span<Sitting* const>;

  /// A wave's candidates share all but their estimators, and a group's may share those too.
  void examine_wave(Sittings wave, std::size_t first_fold, std::size_t fold_count, const Report& report);
  std::vector<Failure> examine_group(Sittings group, PreparedFold& prepared, std::size_t fold) const;
  void score(Sitting& sitting, const Outcomes& outcomes, std::size_t fold) const;

  std::span<const Fold> folds_;
  std::span<const Scorer> metrics_;
  std::vector<AnswerKey> keys_;
  Prefixes prefixes_;
};

}  // namespace cauce::search
