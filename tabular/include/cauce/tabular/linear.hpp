/// Linear models, with scikit-learn's objectives. The intercept is never penalised.
///
///     const auto model = LogisticRegression{.C = 0.1}.fit(train);
///     fmt::print("{}\n", model.statistics());  // the coefficients, by feature name
///
/// They converge on unscaled columns too, and warn if `max_iter` stops them first. They read one-hot columns
/// as codes, so a level costs one coefficient and nothing for each row.
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/class_weight.hpp>

namespace cauce {

/// Weighted sums of the features.
struct LinearWeights {
  Array<double> coefficients;  ///< A row for each score, with a number for each feature.
  Array<double> intercepts;    ///< One for each score.

  /// All rows' first score, then all rows' second, and so on. The table is a step's checked input.
  Array<double> predict(const Table& table) const;
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static LinearWeights load(const ArchiveReader& archive, const Signature& signature);
};

/// Minimises C times the summed log-loss, plus `l1_ratio * |w| + (1 - l1_ratio) * w^2 / 2`.
struct LogisticRegression {
  CAUCE_STEP(LogisticRegression);

  double C = 1;                       ///< Inverse strength of the penalty.
  double l1_ratio = 0;                ///< 0 is an L2 penalty, 1 is L1, and between them is the elastic net.
  bool fit_intercept = true;          ///< Whether each score has a constant.
  ClassWeight class_weight = "none";  ///< How much each class counts.
  double tol = 1e-6;                  ///< It stops within about tol^2 of the least objective, relatively.
  std::size_t max_iter = 2000;        ///< The most steps of the solver.

  /// With two classes, one score: the log-odds of the second. With more, a score for each.
  struct Learned : LinearWeights {
    Array<double> predict(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.kind = Kind::classifier}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Minimises the squared error. Where collinear columns allow many solutions, it gives a small one.
struct LinearRegression {
  CAUCE_STEP(LinearRegression);

  bool fit_intercept = true;    ///< Whether there is a constant.
  double tol = 1e-6;            ///< As in LogisticRegression.
  std::size_t max_iter = 2000;  ///< The most steps of the solver.

  using Learned = LinearWeights;
  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Minimises the summed squared error, plus `alpha * w^2`.
struct Ridge {
  CAUCE_STEP(Ridge);

  double alpha = 1;             ///< Strength of the penalty.
  bool fit_intercept = true;    ///< Whether there is a constant.
  double tol = 1e-6;            ///< As in LogisticRegression.
  std::size_t max_iter = 2000;  ///< The most steps of the solver.

  using Learned = LinearWeights;
  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Minimises half the mean squared error, plus `alpha * |w|`.
struct Lasso {
  CAUCE_STEP(Lasso);

  double alpha = 1;             ///< Strength of the penalty.
  bool fit_intercept = true;    ///< Whether there is a constant.
  double tol = 1e-6;            ///< As in LogisticRegression.
  std::size_t max_iter = 2000;  ///< The most steps of the solver.

  using Learned = LinearWeights;
  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Minimises half the mean squared error, plus alpha times `l1_ratio * |w| + (1 - l1_ratio) * w^2 / 2`.
struct ElasticNet {
  CAUCE_STEP(ElasticNet);

  double alpha = 1;             ///< Strength of the penalty.
  double l1_ratio = 0.5;        ///< 0 is an L2 penalty, and 1 is L1.
  bool fit_intercept = true;    ///< Whether there is a constant.
  double tol = 1e-6;            ///< As in LogisticRegression.
  std::size_t max_iter = 2000;  ///< The most steps of the solver.

  using Learned = LinearWeights;
  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

}  // namespace cauce
