/// Steps that shift and stretch each feature.
///
///     const auto [scaler, scaled] = StandardScaler{}.fit_transform(train);
///     const double first_mean = scaler->centers[0];
///
/// Missing cells stay missing. A constant column is shifted but not stretched. A one-hot column becomes a
/// number column for each level.
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// What every scaler learns: a cell becomes `(cell - center) / scale + shift`.
struct Scaling {
  Array<double> centers;  ///< One for each feature.
  Array<double> scales;   ///< One for each feature, above 0.
  double shift = 0;       ///< The low end of a MinMaxScaler's range.

  Table transform(const Table& table) const;
  Table inverse_transform(const Table& table, const Signature& signature) const;
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const;
  void plan_inverse(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static Scaling load(const ArchiveReader& archive, const Signature& signature);
};

/// Gives each feature mean 0 and variance 1.
struct StandardScaler {
  CAUCE_STEP(StandardScaler);

  bool with_mean = true;  ///< Whether to subtract the mean.
  bool with_std = true;   ///< Whether to divide by the standard deviation.

  using Learned = Scaling;
  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Maps each feature's training range onto [low, high].
struct MinMaxScaler {
  CAUCE_STEP(MinMaxScaler);

  double low = 0;   ///< What the least training value becomes.
  double high = 1;  ///< What the greatest becomes.

  using Learned = Scaling;
  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Divides each feature by its largest absolute value, so that 0 stays 0.
struct MaxAbsScaler {
  CAUCE_STEP(MaxAbsScaler);

  using Learned = Scaling;
  static Traits traits() { return {.takes_missing = true}; }
  static void declare(Options& /*options*/) {}
  static Learned learn(const Task& task);
};

/// Subtracts the median and divides by the distance between two quantiles, which outliers barely move.
struct RobustScaler {
  CAUCE_STEP(RobustScaler);

  bool with_centering = true;   ///< Whether to subtract the median.
  bool with_scaling = true;     ///< Whether to divide by the distance.
  double low_percentile = 25;   ///< Where the distance starts.
  double high_percentile = 75;  ///< Where it ends.

  using Learned = Scaling;
  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

}  // namespace cauce
