/// Baselines that ignore the features. A model is worth having only if it beats them.
///
///     const Evaluation baseline = evaluate(DummyClassifier{}.fit(train), test);
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// Which probabilities a DummyClassifier gives.
enum class Guess {
  prior,          ///< Each class's share of the training weight.
  most_frequent,  ///< 1 for the class with the largest share.
};

/// Predicts the most frequent class for every row.
struct DummyClassifier {
  CAUCE_STEP(DummyClassifier);

  Guess strategy = Guess::prior;  ///< Which probabilities it gives.

  /// The probabilities that every row gets.
  struct Learned {
    Array<double> probabilities;  ///< One for each class.

    Array<double> predict(const Table& table) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.kind = Kind::classifier}; }
  static Names inputs(const Table& /*features*/) { return {}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Predicts the target's mean for every row.
struct DummyRegressor {
  CAUCE_STEP(DummyRegressor);

  /// The number that every row gets.
  struct Learned {
    double mean = 0;  ///< Weighted by the training rows' weights.

    Array<double> predict(const Table& table) const { return std::vector(table.rows(), mean); }
    Table statistics(const Signature& /*signature*/) const { return {{"mean", Column::of_numbers({mean})}}; }
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const { archive.put("mean", mean); }
    static Learned load(const ArchiveReader& archive, const Signature& /*signature*/) {
      return {archive.get<double>("mean")};
    }
  };

  static Traits traits() { return {.kind = Kind::regressor}; }
  static Names inputs(const Table& /*features*/) { return {}; }
  static void declare(Options& /*options*/) {}
  static Learned learn(const Task& task);
};

}  // namespace cauce
