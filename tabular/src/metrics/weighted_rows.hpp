// The rows that a metric scores: checked once, then averaged over.
#pragma once

#include <cauce/tabular/metrics.hpp>

namespace cauce {

class WeightedRows {
 public:
  /// Throws DataError unless there are rows, `truth` is whole and finite, and the weights suit it.
  WeightedRows(const Column& truth, Weights weights);
  WeightedRows(std::size_t size, Weights weights);

  /// Throws DataError unless `column` has one finite cell for each row. `what` names it, in the plural.
  void require_complete(const Column& column, std::string_view what) const;

  std::size_t size() const { return size_; }
  double weight(std::size_t row) const { return weights_.empty() ? 1 : weights_[row]; }
  double total_weight() const { return total_weight_; }

  /// The weighted mean of `value(row)`. Rows of weight 0 are not looked at.
  template <class F>
  double mean(const F& value) const {
    double sum = 0;
    for (std::size_t row = 0; row < size_; ++row) {
      if (weight(row) > 0) sum += weight(row) * value(row);
    }
    return sum / total_weight_;
  }

 private:
  std::size_t size_;
  Weights weights_;
  double total_weight_;
};

}  // namespace cauce
