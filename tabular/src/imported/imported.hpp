// Fitted steps that only cauce_export writes, where scikit-learn predicts otherwise than cauce's own step.
#pragma once

#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/svm.hpp>

namespace cauce {

/// An ordinal encoder that may give any number, or NaN, to a missing cell and to a new level.
struct ImportedOrdinalEncoder {
  struct Encoding {
    Dictionary known;
    Array<double> numbers;  ///< Of a missing cell, of each known level, and of a new one.

    double unknown() const { return numbers[known.size() + 1]; }
  };

  std::vector<Encoding> encodings;
  Unknown handle_unknown;

  Table transform(const Table& table) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static ImportedOrdinalEncoder load(const ArchiveReader& archive, const Signature& signature);
};

/// A perceptron's hidden layer, in float64.
struct ImportedLayer {
  LinearWeights weights;
  Activation activation;

  Table transform(const Table& table) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static ImportedLayer load(const ArchiveReader& archive, const Signature& signature);
};

/// An SVC with LIBSVM's probabilities, whose class follows the margins even where it is not the likeliest.
/// `choose` sees only the outputs, so the last bit of that class's probability is 1, and that of the others
/// 0.
struct ImportedSVC {
  SVC::Learned machine;

  Array<double> predict(const Table& table) const;
  Rows choose(const Array<double>& outputs) const;
  Table statistics(const Signature& signature) const { return machine.statistics(signature); }
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const { machine.save(archive); }
  static ImportedSVC load(const ArchiveReader& archive, const Signature& signature);
};

/// The mean of several classifiers, each with a curve for each class, or for the second of two.
struct ImportedCalibration {
  struct Curve {
    Array<double> knots;
    Array<double> values;  ///< For isotonic, probabilities. For a sigmoid, the log-odds at 0 and at 1.
  };

  std::vector<FittedPart> parts;
  bool is_isotonic;
  double margin_per_log_odds;  ///< 0 if the curves read probabilities, and not a margin between two classes.
  std::vector<Curve> curves;   ///< Part after part.

  Array<double> predict(const Table& table) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static ImportedCalibration load(const ArchiveReader& archive, const Signature& signature);
};

}  // namespace cauce
