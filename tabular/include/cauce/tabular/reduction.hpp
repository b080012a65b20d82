/// Steps that leave fewer features.
///
///     Pipeline{StandardScaler{}, PCA{.n_components = 2}}
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// Projects the centred rows on the directions in which they vary most. The outputs are `pca0`, `pca1` and so
/// on.
struct PCA {
  CAUCE_STEP(PCA);

  /// Either the rows or the features must be at most this many.
  static constexpr std::size_t max_rank = 10'000;

  std::optional<std::size_t> n_components = {};  ///< The most directions; by default all.
  double variance = 1;                           ///< Stops once the directions explain more than this share.
  bool whiten = false;                           ///< Whether each output has variance 1.

  /// The directions, of length 1, each with its largest entry positive.
  struct Learned {
    Array<double> means;       ///< One for each feature.
    Array<double> components;  ///< A row for each direction.
    Array<double> deviations;  ///< The standard deviation along each direction.
    Array<double> shares;      ///< The share of the variance along each.
    bool whiten = false;

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// The features that a selector keeps. A one-hot column stays one, with fewer levels.
struct Selection {
  Array<double> scores;      ///< One for each feature.
  Array<std::uint8_t> kept;  ///< 1 or 0 for each feature.

  Table transform(const Table& table) const;
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static Selection load(const ArchiveReader& archive, const Signature& signature);
};

/// Drops the features whose variance is not above a threshold: by default, the constant ones.
struct VarianceThreshold {
  CAUCE_STEP(VarianceThreshold);

  double threshold = 0;  ///< The variance that a feature must exceed.

  using Learned = Selection;
  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Keeps the k features that alone explain most of the target, by the F statistic of an analysis of variance
/// or of a linear regression. Of equal ones it keeps the earlier.
struct SelectKBest {
  CAUCE_STEP(SelectKBest);

  std::size_t k = 10;  ///< How many to keep, or all if there are fewer.

  using Learned = Selection;
  static Traits traits() { return {}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

}  // namespace cauce
