/// Estimators around another estimator, whose options they reach as `estimator.<option>`.
///
///     CalibratedClassifier{.estimator = RandomForestClassifier{}, .method = Calibration::isotonic}
///     ThresholdClassifier{.estimator = pipeline, .threshold = 0.2}
///     TransformedTargetRegressor{Ridge{}, SignedLog{}}
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/folds.hpp>

namespace cauce {

/// The classifier inside a wrapper. Any step converts to it, and by default it is a LogisticRegression.
struct Wrapped {
  Wrapped();
  Wrapped(Step step) : parts{{"estimator", std::move(step)}} {}
  template <StepType S>
  Wrapped(S step) : Wrapped{Step{std::move(step)}} {}

  std::vector<Part> parts;  ///< It has just one.
};

/// How probabilities are corrected.
enum class Calibration {
  sigmoid,   ///< By a line through their log-odds. It needs few rows.
  isotonic,  ///< By any rising curve. It needs a thousand rows or so.
};

/// Corrects a classifier's probabilities, so that of the rows that get 0.8, about 80% have that class. It
/// learns the correction from out-of-fold probabilities, and then fits the classifier on all rows.
struct CalibratedClassifier {
  CAUCE_STEP(CalibratedClassifier);

  Wrapped estimator = {};                     ///< The classifier.
  Calibration method = Calibration::sigmoid;  ///< How its probabilities are corrected.
  InnerFolds folds = {};                      ///< Where the out-of-fold probabilities come from.

  /// A function of one class's log-odds: straight between its points and, for isotonic, level beyond them.
  struct Curve {
    Array<double> log_odds;
    Array<double> values;  ///< For isotonic, probabilities. For a sigmoid, two corrected log-odds.
  };

  /// The classifier, and a curve for each class, or for the second of two.
  struct Learned {
    std::vector<FittedPart> parts;
    bool is_isotonic = false;
    std::vector<Curve> curves;

    Array<double> predict(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  Traits traits() const;
  void declare(Options& options);
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;
};

/// What a tuned threshold maximises.
enum class ThresholdGoal { balanced_accuracy, f1, accuracy };

/// For two classes: predicts the task's positive label when its probability is at least a threshold. The
/// probabilities themselves do not change.
struct ThresholdClassifier {
  CAUCE_STEP(ThresholdClassifier);

  Wrapped estimator = {};                ///< The classifier.
  std::optional<double> threshold = {};  ///< By default, tuned on out-of-fold probabilities.
  ThresholdGoal metric = ThresholdGoal::balanced_accuracy;  ///< What tuning maximises.
  InnerFolds folds = {};                                    ///< Where those probabilities come from.

  /// The classifier and its threshold.
  struct Learned {
    std::vector<FittedPart> parts;
    double threshold = 0.5;
    std::size_t positive = 1;  ///< The position of the positive class.

    Array<double> predict(const Table& table) const { return parts.front().model.outputs(table); }
    Rows choose(const Array<double>& outputs) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  Traits traits() const;
  void declare(Options& options);
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;
};

/// Fits a regressor on a transformed target, and gives its predictions in the target's own units.
struct TransformedTargetRegressor {
  CAUCE_STEP(TransformedTargetRegressor);

  /// A Ridge on the SignedLog of the target.
  TransformedTargetRegressor();
  /// The transformer must turn one column into one, and have an inverse.
  TransformedTargetRegressor(Step estimator, Step transformer)
      : parts{{"estimator", std::move(estimator)}, {"transformer", std::move(transformer)}} {}

  std::vector<Part> parts;  ///< The regressor, and then the transformer.

  /// The two fitted steps.
  struct Learned {
    std::vector<FittedPart> parts;

    Array<double> predict(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const { archive.put_parts(parts); }
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  Traits traits() const;
  void declare(Options& options) { options.add_parts(parts); }
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;
};

}  // namespace cauce
