// The truth of some rows, worked out once for any number of estimators.
#pragma once

#include <cauce/tabular/scorer.hpp>

namespace cauce {

class AnswerKey {
 public:
  /// `labels` come first among the outcomes' labels, and must include the classes of each classifier marked.
  AnswerKey(const Task& task, Kind kind, const Dictionary& labels, std::string_view positive);

  /// Outcomes that have only the truth.
  const Outcomes& truth() const { return truth_; }
  /// The outcomes of a fitted estimator on `table`, which has the task's rows.
  Outcomes mark(const Model& model, const Table& table) const;
  /// The outcomes of one that gave these outputs, and picks the likeliest of its `classes`.
  Outcomes mark(Array<double> outputs, const Classes& classes) const;

 private:
  Outcomes mark(Array<double> outputs, const Classes& classes, const Rows& chosen) const;

  Outcomes truth_;
};

}  // namespace cauce
