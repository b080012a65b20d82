// The rows that a metric scores: checked once, then averaged over.
#pragma once

#include <cauce/tabular/metrics.hpp>

namespace cauce {

class WeightedRows {
 public:
  /// Throws DataError unless there are rows, `truth` is whole and finite, and the weights suit it.
  WeightedRows(const Column& truth, Weights weights);

  /// Throws DataError unless `column` has one finite cell for each row. `what` names it, in the plural.
  void require_complete(const Column& column, std::string_view what) const;

  std::size_t size() const { return size_; }
  double weight(std::size_t row) const { return weights_.empty() ? 1 : weights_[row]; }

  /// The weighted mean of `value(row)`.
  template <class F>
  double mean(F value) const {
    double sum = 0;
    for (std::size_t row = 0; row < size_; ++row) sum += weight(row) * value(row);
    return sum / total_weight_;
  }

 private:
  std::size_t size_;
  Weights weights_;
  double total_weight_;
};

}  // namespace cauce
