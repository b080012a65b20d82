/// Sequences of different lengths with their targets, as padded batches.
///
///     const Task steps = long_form(table, {.sequence = "call", .order = "step", .target = "speaker"});
///     const auto [train, test] = train_test_split(steps);  // keeps each sequence whole
///     const auto [scaler, scaled] = StandardScaler{}.fit_transform(train);
///     DataLoader loader{SequenceDataset{scaled}, {.batch_size = 32, .shuffle = true}};
#pragma once

#include <cauce/data/example.hpp>
#include <cauce/data/padding.hpp>

namespace cauce {

/// The columns of a table that has one row for each step.
struct LongForm {
  std::string sequence;                  ///< Which sequence the row belongs to.
  std::string order;                     ///< Its place in that sequence: a number or a timestamp.
  std::string target = {};               ///< What to predict.
  std::string weight = {};               ///< How much the sequence counts.
  Problem problem = Problem::automatic;  ///< What the target asks for.
};

/// The table as a task whose group is the sequence and whose ids are the sequence and the order. Splits then
/// keep sequences whole, and tabular steps learn from real steps alone.
Task long_form(const Table& table, const LongForm& columns);

/// How a long-form task becomes a dataset.
struct SequenceOptions {
  PadOptions padding = {};    ///< How batches are padded.
  bool step_targets = false;  ///< Each step has its own target. Otherwise a sequence's steps must agree.
  Classes classes = {};       ///< The labels to code by, if not the task's own.
};

/// A sample's `x` is one sequence, and a batch's `x` is Padded. Its `y` has one item for each sequence or,
/// with step targets, is padded as `x` is, with 0.
class SequenceDataset {
 public:
  /// `targets` has one row for each sequence, or is undefined.
  explicit SequenceDataset(Ragged sequences, at::Tensor targets = {}, const PadOptions& padding = {});
  /// `step_targets` has the same lengths as `sequences`.
  SequenceDataset(Ragged sequences, Ragged step_targets, const PadOptions& padding = {});
  /// The sequences of a task, sorted by its group, with float32 features and steps sorted by its time or else
  /// its last id. Throws DataError for a repeated step, or a sequence with two targets or weights.
  explicit SequenceDataset(const Task& steps, const SequenceOptions& options = {});

  /// The sequences, before truncation.
  const Ragged& sequences() const { return sequences_; }
  /// Their lengths after truncation, for the samplers that batch by length.
  std::vector<std::size_t> lengths() const;
  /// For each sequence from a task, its value in the sequence column.
  const Column& ids() const { return ids_; }
  /// The labels that class codes stand for.
  const Classes& classes() const { return targets_.classes; }

  /// The methods of a Dataset.
  std::size_t size() const { return sequences_.size(); }
  Example<> get(std::size_t row) const;
  Example<Padded> get_batch(const BatchRequest& request) const;
  Example<Padded> collate(const std::vector<Example<>>& samples) const;
  DatasetInfo info() const;
  void identify(Fingerprint& fingerprint) const;

 private:
  struct SortedSteps;
  SequenceDataset(const SortedSteps& sorted, const SequenceOptions& options);
  void check() const;
  PadOptions target_padding() const;

  Ragged sequences_;
  Targets targets_;
  std::optional<Ragged> step_targets_;
  PadOptions padding_;
  Column ids_;
};

}  // namespace cauce
