/// Exact nearest neighbours: a classifier, a regressor, and an index that needs no target.
///
///     const Model model = Pipeline{StandardScaler{}, KNeighborsClassifier{.n_neighbors = 15}}.fit(train);
///     fmt::print("{}\n", kneighbors(model, new_rows).table());
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// How far apart two rows are.
enum class Distance {
  euclidean,  ///< The length of their difference.
  manhattan,  ///< The sum of their absolute differences.
  cosine,     ///< One minus the cosine of their angle. A row of zeros is at 1 from every row.
};

/// How much each neighbour counts. A row's weight in the task multiplies this.
enum class NeighborWeights {
  uniform,   ///< All alike.
  distance,  ///< By the inverse of its distance. If any is at distance 0, only those count.
};

/// How neighbours are found. Each way gives the same rows and distances, bit for bit.
enum class NeighborSearch {
  automatic,  ///< The tree if there are few features for the number of rows.
  brute,      ///< Looks at every row.
  kd_tree,    ///< Skips boxes of rows that are too far.
};

/// The nearest training rows of some queries: `k` entries for each query, nearest first. Of rows at the same
/// distance, the earlier comes first.
struct Neighbors {
  std::size_t k = 0;        ///< The entries for each query.
  Array<std::size_t> rows;  ///< Positions among the rows that were fitted, which omit those of weight 0.
  Array<std::size_t> source_rows;  ///< Positions in the table that the task was made from, before any split.
  Array<double> distances;         ///< In the features that reach the step.
  Table ids;                       ///< The training task's id columns.

  /// One row for each entry: `query`, `rank` (from 1), `source_row`, `distance`, then the ids. An id with one
  /// of those names gets the prefix `id.`.
  Table table() const;
};

/// The training rows, ready to be searched.
class NeighborIndex;

/// Gives each class its share of the votes of the nearest training rows.
struct KNeighborsClassifier {
  CAUCE_STEP(KNeighborsClassifier);

  std::size_t n_neighbors = 5;                           ///< How many rows vote.
  NeighborWeights weights = NeighborWeights::uniform;    ///< How much each vote counts.
  Distance metric = Distance::euclidean;                 ///< What makes a row near.
  NeighborSearch algorithm = NeighborSearch::automatic;  ///< Changes only the speed.

  /// The training rows and their classes.
  struct Learned {
    std::shared_ptr<const NeighborIndex> index;  ///< Searched by `kneighbors`.
    NeighborWeights weights;                     ///< How much each vote counts.
    Array<Code> labels;                          ///< For each row, the position of its class.
    std::size_t class_count;                     ///< The number of classes.

    Array<double> predict(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits();
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const KNeighborsClassifier> steps,
                                                 const Task& task, const Table& table, Memo& memo);
};

/// Predicts the mean target of the nearest training rows.
struct KNeighborsRegressor {
  CAUCE_STEP(KNeighborsRegressor);

  std::size_t n_neighbors = 5;                           ///< How many rows are averaged.
  NeighborWeights weights = NeighborWeights::uniform;    ///< How much each counts.
  Distance metric = Distance::euclidean;                 ///< What makes a row near.
  NeighborSearch algorithm = NeighborSearch::automatic;  ///< Changes only the speed.

  /// The training rows and their targets.
  struct Learned {
    std::shared_ptr<const NeighborIndex> index;  ///< Searched by `kneighbors`.
    NeighborWeights weights;                     ///< How much each neighbour counts.
    Array<double> targets;                       ///< One for each row.

    Array<double> predict(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits();
  void declare(Options& options);
  Learned learn(const Task& task) const;
  static std::vector<Array<double>> predict_each(std::span<const KNeighborsRegressor> steps, const Task& task,
                                                 const Table& table, Memo& memo);
};

/// An index over rows with no target, such as embeddings, for `kneighbors`. As a transformer it gives the
/// distances to the nearest rows, as `distance_1`, `distance_2` and so on.
struct NearestNeighbors {
  CAUCE_STEP(NearestNeighbors);

  std::size_t n_neighbors = 5;                           ///< How many rows a query gets by default.
  Distance metric = Distance::euclidean;                 ///< What makes a row near.
  NeighborSearch algorithm = NeighborSearch::automatic;  ///< Changes only the speed.

  /// The indexed rows.
  struct Learned {
    std::shared_ptr<const NeighborIndex> index;  ///< Searched by `kneighbors`.

    Table transform(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits();
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// The `n_neighbors` nearest training rows of each query; by default, as many as the model was fitted with.
/// The model is one of the steps above, or a pipeline that ends in one.
Neighbors kneighbors(const Model& model, const Table& queries, std::optional<std::size_t> n_neighbors = {});

}  // namespace cauce
