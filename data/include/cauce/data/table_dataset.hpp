/// A prepared table as batches for a network.
///
///     const auto [fitted, rows] = prepare.fit_transform(train);
///     const TableDataset training{rows};
///     const TableDataset validation{fitted.transform(held_out)};
#pragma once

#include <cauce/data/example.hpp>

namespace cauce {

/// A task's rows. A batch's `x` is float32, rows x features, and its `y` has one dimension.
class TableDataset {
 public:
  /// The features must be numeric or one-hot, finite as float32 and not missing, or it throws DataError. All
  /// parts of one task code their labels alike; give rows from another table the `classes` of the training
  /// rows.
  explicit TableDataset(const Task& task, const Classes& classes = {});

  /// The labels that class codes stand for; empty for regression.
  const Classes& classes() const { return targets_.classes; }
  /// The number of features.
  std::int64_t feature_count() const { return x_.size(1); }
  /// All the rows as one batch, which shares the dataset's memory.
  Example<> all() const { return {x_, targets_.y, targets_.weight}; }

  /// The methods of a Dataset.
  std::size_t size() const { return x_.size(0); }
  Example<> get(std::size_t row) const;
  Example<> get_batch(const BatchRequest& request) const;
  DatasetInfo info() const { return {.thread_safe = true, .classes = classes().names()}; }
  void identify(Fingerprint& fingerprint) const;

 private:
  at::Tensor x_;
  Targets targets_;
};

}  // namespace cauce
