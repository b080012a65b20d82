/// Steps that change the shape of each feature's distribution. Missing cells stay missing.
///
///     Pipeline{PowerTransformer{}, Ridge{}}
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// The distribution that a QuantileTransformer gives.
enum class Distribution { uniform, normal };

/// Replaces a value by its rank among the training values, from 0 to 1, or by the normal score of that rank.
struct QuantileTransformer {
  CAUCE_STEP(QuantileTransformer);

  std::size_t n_quantiles = 1000;  ///< How finely it knows the ranks; at most the rows.
  Distribution output_distribution = Distribution::uniform;  ///< Normal scores stop at about ±5.2.

  /// The training values at evenly spaced ranks.
  struct Learned {
    std::size_t count = 0;    ///< How many quantiles each feature has.
    Array<double> quantiles;  ///< Feature after feature.
    bool is_normal = false;

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void plan_inverse(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// A family of power transforms.
enum class Power {
  yeo_johnson,  ///< For any values.
  box_cox,      ///< For values above 0.
};

/// Raises each feature to the power that makes it most like a normal distribution.
struct PowerTransformer {
  CAUCE_STEP(PowerTransformer);

  Power method = Power::yeo_johnson;  ///< The family.
  bool standardize = true;            ///< Whether the output then has mean 0 and variance 1.

  /// A number for each feature, in each array.
  struct Learned {
    bool is_box_cox = false;
    Array<double> lambdas;  ///< The powers.
    Array<double> pivots;  ///< The logarithm that maps to 0. One amid the values keeps a steep curve precise.
    Array<double> centers;  ///< Subtracted from the result,
    Array<double> scales;   ///< which is then divided by this.

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void plan_inverse(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Where a KBinsDiscretizer cuts.
enum class BinEdges {
  quantile,  ///< Into bins with equally many rows.
  uniform,   ///< Into bins of equal width.
};

/// How a KBinsDiscretizer gives a bin.
enum class BinOutput {
  one_hot,  ///< As a 0/1 feature `<column>_<bin>`. A missing cell gives all zeros.
  ordinal,  ///< As its number, from 0.
};

/// Replaces a value by the interval it falls in. Edges that coincide are merged, and the outer bins have no
/// end.
struct KBinsDiscretizer {
  CAUCE_STEP(KBinsDiscretizer);

  std::size_t n_bins = 5;                  ///< The most bins a feature.
  BinEdges strategy = BinEdges::quantile;  ///< Where it cuts.
  BinOutput encode = BinOutput::one_hot;   ///< How it gives a bin.

  /// The bins of each feature.
  struct Learned {
    std::vector<Array<double>>
        edges;  ///< From the least training value to the greatest. A bin has its low edge.
    bool is_one_hot = true;

    Table transform(const Table& table) const;
    /// Gives the middle of each bin.
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

}  // namespace cauce
