/// The scores that `evaluate` gives, for rows that come table by table, in constant memory.
///
///     RunningEvaluation running{model};
///     while (const std::optional<Table> chunk = next()) running.add(*chunk);
///     fmt::print("{}\n", running.result());
#pragma once

#include <cauce/tabular/evaluate.hpp>

namespace cauce {

/// Keeps sums, and the weight of each pair of true and predicted label. `roc_auc` is exact up to 65,536
/// distinct probabilities, and past that comes from probabilities rounded until that many are left.
class RunningEvaluation {
 public:
  /// Throws OptionError if the model is a transformer.
  explicit RunningEvaluation(const Model& model);
  ~RunningEvaluation();

  /// Scores more rows, which have the target and, if they have that column, the model's weight.
  void add(const Table& table);
  /// The scores of all the rows so far. Throws DataError if there were none.
  Evaluation result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cauce
