// The training rows that the three neighbour steps share, and the choice of a way to search them.
#pragma once

#include <cauce/core/row_plan.hpp>

#include "neighbors/kd_tree.hpp"
#include "neighbors/screen.hpp"

namespace cauce {

/// What decides an index's answers and speed.
struct IndexOptions {
  std::size_t n_neighbors;
  Distance metric;
  NeighborSearch algorithm;
};

/// What is known of each training row besides its features.
struct RowFacts {
  Array<std::size_t> source_rows;
  Array<double> weights;  ///< Empty if each row counts once.
  Table ids;
};

class NeighborIndex {
 public:
  /// Gets a query's position and its matches, nearest first. It is called from several threads at once.
  using Visit = std::function<void(std::size_t, std::span<const Match>)>;

  NeighborIndex(PointCells cells, RowFacts facts, const IndexOptions& options);
  static std::shared_ptr<const NeighborIndex> of(const Task& task, const IndexOptions& options);

  std::size_t size() const { return points_.size(); }
  std::size_t n_neighbors() const { return options_.n_neighbors; }
  double distance(const Match& match) const { return points_.distance(match.gap); }
  double weight(const Match& match) const { return facts_.weights.empty() ? 1 : facts_.weights[match.row]; }

  /// Finds the `k` nearest rows of each query, whose columns are those of the training rows.
  void search(const Table& queries, std::size_t k, const Visit& visit) const;
  /// Plans the search for one row, and returns where its matches will be, nearest first.
  std::span<const Match> plan_search(RowPlan& plan) const;
  /// As `search`, and collects the answers.
  Neighbors neighbors(const Table& queries, std::size_t k) const;

  void save(ArchiveWriter& archive) const;
  static std::shared_ptr<const NeighborIndex> load(const ArchiveReader& archive, const Signature& signature);

 private:
  std::vector<Match> nearest(const Points& queries, std::size_t begin, std::size_t end, std::size_t k) const;
  void fill_heaps(std::span<const Point> queries, ScreenQueries& room, std::span<Match> heaps) const;
  ScreenQueries room_for(std::size_t queries, std::size_t k) const;
  /// Sorts a heap, and returns whether its distances are finite.
  bool sort_heap(std::span<Match> heap) const;

  IndexOptions options_;
  Points points_;
  RowFacts facts_;
  std::variant<Screen, KdTree> structure_;
};

}  // namespace cauce
