// A pass over held-out rows.
#pragma once

#include <cauce/nn/trainer.hpp>

namespace cauce {

/// A weighted mean that is being added up.
struct RunningMean {
  double sum = 0;
  double weight = 0;

  void add(double mean, double its_weight) {
    if (its_weight > 0) sum += mean * its_weight;
    weight += its_weight;
  }
  /// NaN if nothing has weight.
  double mean() const { return weight > 0 ? sum / weight : missing_number; }
};

/// The loss as a number. Throws DataError if it is no scalar, or its weight is no count.
double value_of(const BatchLoss& loss);

/// Throws OptionError or DataError if the loader's rows cannot judge a module trained on `training`.
void require_fit_to_validate(const Loader& validation, const Loader& training);

/// `<prefix>loss` and `<prefix><metric>`, with gradients off. The module must be in eval mode.
Figures score(const detail::Feed& feed, std::span<const Metric> metrics, const std::string& prefix);

}  // namespace cauce
