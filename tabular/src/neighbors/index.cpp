#include "neighbors/index.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <cmath>
#include <numeric>

#include "kernels/split_features.hpp"
#include "kernels/stored.hpp"

namespace cauce {
namespace {

constexpr std::size_t most_rows = Match{}.row - 64;

void require_enough_rows(std::size_t k, std::size_t rows) {
  if (k == 0) throw OptionError{"n_neighbors is 0; expected at least 1"};
  if (k > rows) throw DataError{"n_neighbors is {}, but there are only {} training rows", k, rows};
}

/// Measured on normal noise, which is a tree's worst case: each axis takes about three times the rows.
bool tree_is_faster(const Points& points) {
  return std::log2(static_cast<double>(points.size())) > 1 + 1.7 * static_cast<double>(points.depth());
}

std::variant<Screen, KdTree> structure_for(const Points& points, NeighborSearch algorithm) {
  const bool wants_tree =
      algorithm == NeighborSearch::automatic ? tree_is_faster(points) : algorithm == NeighborSearch::kd_tree;
  if (wants_tree && KdTree::can_hold(points)) return KdTree{points};
  return Screen{points};
}

/// Enough queries to repay each pass over the rows, in whole tiles, and few enough to share among the
/// threads.
std::size_t queries_per_block(std::size_t queries, std::size_t k) {
  constexpr std::size_t tile = 6;
  const std::size_t most = std::clamp<std::size_t>((1 << 16) / k, tile, 192);
  const std::size_t blocks =
      std::max<std::size_t>(block_count(queries, most * thread_count()), 1) * thread_count();
  return std::max<std::size_t>(block_count(queries, blocks * tile), 1) * tile;
}

/// A copy with memory of its own, because a column may view the caller's.
Table owned(const Table& table) {
  Rows all(table.columns().empty() ? 0 : table.rows());
  std::iota(all.begin(), all.end(), 0);
  return table.take(all);
}

}  // namespace

NeighborIndex::NeighborIndex(PointCells cells, RowFacts facts, const IndexOptions& options)
    : options_{options},
      points_{std::move(cells), options.metric},
      facts_{std::move(facts)},
      structure_{structure_for(points_, options.algorithm)} {}

std::shared_ptr<const NeighborIndex> NeighborIndex::of(const Task& task, const IndexOptions& options) {
  require_enough_rows(options.n_neighbors, task.rows());
  if (task.rows() > most_rows)
    throw DataError{"there are {} rows to index; the limit is {}", task.rows(), most_rows};
  RowFacts facts{task.source_rows(), std::vector(task.weights().begin(), task.weights().end()),
                 owned(task.role_columns().select(task.roles().ids))};
  return std::make_shared<const NeighborIndex>(PointCells::of(task.features()), std::move(facts), options);
}

std::vector<Match> NeighborIndex::nearest(const Points& queries, std::size_t begin, std::size_t end,
                                          std::size_t k) const {
  const Buffer<double> coordinates{(end - begin) * queries.depth()};
  std::vector<Point> block;
  block.reserve(end - begin);
  for (std::size_t row = begin; row < end; ++row) {
    block.push_back(queries.at(row, coordinates.data() + block.size() * queries.depth()));
  }
  std::vector<Match> heaps(block.size() * k);
  ScreenQueries room = room_for(block.size(), k);
  fill_heaps(block, room, heaps);
  return heaps;
}

ScreenQueries NeighborIndex::room_for(std::size_t queries, std::size_t k) const {
  return {points_, std::holds_alternative<Screen>(structure_) ? queries : 0, k};
}

void NeighborIndex::fill_heaps(std::span<const Point> queries, ScreenQueries& room,
                               std::span<Match> heaps) const {
  if (const auto* screen = std::get_if<Screen>(&structure_)) return screen->search(queries, room, heaps);
  const std::size_t k = heaps.size() / queries.size();
  for (std::size_t i = 0; i < queries.size(); ++i)
    std::get<KdTree>(structure_).search(queries[i], heaps.subspan(i * k, k));
}

bool NeighborIndex::sort_heap(std::span<Match> heap) const {
  if (!std::isfinite(heap[0].gap) || !std::isfinite(distance(heap[0]))) return false;
  std::sort(heap.begin(), heap.end());  // NOLINT(modernize-use-ranges): a Match has only <.
  return true;
}

std::span<const Match> NeighborIndex::plan_search(RowPlan& plan) const {
  const SplitRow row = SplitRow::of(plan);
  const std::span<Match> heap = plan.room<Match>(n_neighbors());
  plan.add([this, row, heap, room = &plan.keep(room_for(1, heap.size()))] {
    const Point query = points_.place(row.numbers, row.codes);
    std::ranges::fill(heap, Match{});
    fill_heaps({&query, 1}, *room, heap);
    if (!sort_heap(heap))
      throw DataError{"the row is too far from the training rows to compute its distances"};
  });
  return heap;
}

void NeighborIndex::search(const Table& queries, std::size_t k, const Visit& visit) const {
  const Points placed{PointCells::of(queries), points_};
  parallel_blocks(
      placed.size(), queries_per_block(placed.size(), k), [&](std::size_t begin, std::size_t end) {
        throw_if_cancelled();
        std::vector<Match> heaps = nearest(placed, begin, end, k);
        for (std::size_t query = begin; query < end; ++query) {
          const auto matches = std::span{heaps}.subspan((query - begin) * k, k);
          if (!sort_heap(matches)) {
            throw DataError{"row index {} is too far from the training rows to compute its distances", query};
          }
          visit(query, matches);
        }
      });
}

Neighbors NeighborIndex::neighbors(const Table& queries, std::size_t k) const {
  require_enough_rows(k, size());
  Buffer<std::size_t> rows{queries.rows() * k};
  Buffer<double> distances{rows.size()};
  search(queries, k, [&](std::size_t query, std::span<const Match> matches) {
    for (std::size_t rank = 0; rank < k; ++rank) {
      rows[query * k + rank] = matches[rank].row;
      distances[query * k + rank] = distance(matches[rank]);
    }
  });
  const Array<std::size_t> found = std::move(rows);
  Table ids = facts_.ids.columns().empty() ? Table{{}, found.size()} : facts_.ids.take(found);
  return {k, found, gather(facts_.source_rows, found), std::move(distances), std::move(ids)};
}

void NeighborIndex::save(ArchiveWriter& archive) const {
  archive.put("n_neighbors", options_.n_neighbors);
  archive.put("metric", static_cast<int>(options_.metric));
  archive.put("algorithm", static_cast<int>(options_.algorithm));
  points_.cells().save(archive);
  archive.put_array("source_rows", facts_.source_rows);
  if (!facts_.weights.empty()) archive.put_array("row_weights", facts_.weights);
  put_table(archive.child("ids"), facts_.ids);
}

std::shared_ptr<const NeighborIndex> NeighborIndex::load(const ArchiveReader& archive,
                                                         const Signature& signature) {
  const IndexOptions options{archive.get<std::size_t>("n_neighbors"),
                             get_choice(archive, "metric", Distance::cosine),
                             get_choice(archive, "algorithm", NeighborSearch::kd_tree)};
  RowFacts facts{archive.array<std::size_t>("source_rows"), {}, {}};
  const std::size_t rows = facts.source_rows.size();
  archive.require(options.n_neighbors > 0 && options.n_neighbors <= rows && rows <= most_rows,
                  "n_neighbors is from 1 to the number of rows");
  if (archive.has("row_weights")) facts.weights = archive.finite_array("row_weights", rows);
  archive.require(std::ranges::all_of(facts.weights, [](double weight) { return weight > 0; }),
                  "weights are above 0");
  facts.ids = get_table(archive.child("ids"), rows);
  return std::make_shared<const NeighborIndex>(PointCells::load(archive, signature.inputs, rows),
                                               std::move(facts), options);
}

}  // namespace cauce
