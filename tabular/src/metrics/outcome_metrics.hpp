// The classification metrics on labels that are already codes. Scorers call these directly.
#pragma once

#include <cauce/tabular/metrics.hpp>
#include <cauce/tabular/scorer.hpp>

namespace cauce {

enum class Ratio { precision, recall, f1 };

double accuracy(const Outcomes& outcomes);
double balanced_accuracy(const Outcomes& outcomes);
double positive_ratio(const Outcomes& outcomes, Ratio ratio);
double averaged_ratio(const Outcomes& outcomes, Ratio ratio, Averaging averaging);
double mcc(const Outcomes& outcomes);
double log_loss(const Outcomes& outcomes);

/// These are the positive label's or, with none, the mean of each label that occurs against the rest.
double roc_auc(const Outcomes& outcomes);
double average_precision(const Outcomes& outcomes);
/// The positive label's or, with none, the sum of each label's.
double brier(const Outcomes& outcomes);

}  // namespace cauce
