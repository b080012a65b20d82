// Every way of searching against a plain loop.
#include <cauce/core/dense.hpp>
#include <cauce/tabular/neighbors.hpp>

#include <algorithm>
#include <cmath>

#include "../kernels/tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

constexpr std::array metrics{Distance::euclidean, Distance::manhattan, Distance::cosine};

double plain_distance(const double* a, const double* b, std::size_t width, Distance metric) {
  long double squares = 0;
  long double absolutes = 0;
  long double dot = 0;
  long double a_squared = 0;
  long double b_squared = 0;
  for (std::size_t i = 0; i < width; ++i) {
    const long double x = a[i];
    const long double y = b[i];
    squares += (x - y) * (x - y);
    absolutes += std::abs(x - y);
    dot += x * y;
    a_squared += x * x;
    b_squared += y * y;
  }
  if (metric == Distance::cosine) return dot == 0 ? 1 : 1 - dot / std::sqrt(a_squared * b_squared);
  return metric == Distance::euclidean ? std::sqrt(squares) : absolutes;
}

/// For each query, its k nearest (distance, row) pairs.
std::vector<std::pair<double, std::size_t>> plain_search(const Table& rows, const Table& queries,
                                                         Distance metric, std::size_t k) {
  const std::size_t width = rows.feature_count();
  const auto x = to_row_major<double>(rows);
  const auto q = to_row_major<double>(queries);
  std::vector<std::pair<double, std::size_t>> nearest;
  std::vector<std::pair<double, std::size_t>> all(rows.rows());
  for (std::size_t query = 0; query < queries.rows(); ++query) {
    for (std::size_t row = 0; row < all.size(); ++row) {
      all[row] = {plain_distance(&q[query * width], &x[row * width], width, metric), row};
    }
    std::ranges::partial_sort(all, all.begin() + k);
    nearest.insert(nearest.end(), all.begin(), all.begin() + k);
  }
  return nearest;
}

/// Searches the table's later rows for its first 11.
void check_search(const Table& table, Distance metric, std::size_t k) {
  const Table queries = table.slice(0, 11);
  const Task task{table.slice(11, table.rows() - 11)};
  const auto expected = plain_search(task.features(), queries, metric, k);
  const auto search = [&](NeighborSearch algorithm) {
    return kneighbors(NearestNeighbors{.n_neighbors = k, .metric = metric, .algorithm = algorithm}.fit(task),
                      queries);
  };
  const Neighbors found = search(NeighborSearch::brute);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    // Cosines that are equal in theory may round apart, and so change places.
    const bool is_cosine = metric == Distance::cosine;
    const bool is_near =
        std::abs(found.distances[i] - expected[i].first) <= 1e-13 * (is_cosine ? 1 : expected[i].first);
    wrong += is_near && (is_cosine || found.rows[i] == expected[i].second) ? 0 : 1;
  }
  CAPTURE(static_cast<int>(metric));
  CHECK(wrong == 0);
  on_each_simd_target([&] {
    for (const auto algorithm : {NeighborSearch::brute, NeighborSearch::kd_tree})
      CHECK(search(algorithm).table() == found.table());
  });
}

void check_search(const Table& table, std::size_t k = 5) {
  for (const Distance metric : metrics) check_search(table, metric, k);
}

}  // namespace

TEST_CASE("searches of random tables equal a plain loop") {
  Random random{1};
  for (int round = 0; round < 12; ++round) {
    const std::size_t rows = 1 + random.below(round < 6 ? 80 : 3000);
    const std::size_t k = 1 + random.below(std::min<std::size_t>(rows, 70));
    check_search(normal_table(11 + rows, 1 + random.below(round % 2 == 0 ? 4 : 40), random), k);
  }
}

TEST_CASE("ties go to the earlier row, also among many copies and rows of zeros") {
  Random random{2};
  for (const std::size_t columns : {1, 2, 6}) {
    check_search(drawn_table(2000, columns, [&] { return static_cast<double>(random.below(3)); }), 20);
  }
  const Table positive = drawn_table(400, 2, [&] { return 1.0 + random.below(3); });
  check_search(concat(rescaled(positive.slice(0, 1), 0, 0), positive));
}

TEST_CASE("badly scaled values lose no precision") {
  Random random{3};
  const Table table = normal_table(600, 5, random);
  check_search(rescaled(table, 1, 1e9));
  check_search(rescaled(table, 1e200, 0));
  check_search(rescaled(table, 1e-200, 0));
  // Floats cannot tell apart the rows within either cluster.
  check_search(concat(rescaled(table, 1e-3, 1e6), rescaled(table, 1e-3, -1e6)));
  check_search(concat(concat(table, rescaled(table.slice(0, 3), 1e100, 0)), table));
  check_search(concat(rescaled(table.slice(0, 1), 1e40, 0), rescaled(table, 1e30, 0)));
}

TEST_CASE("one-hot columns count as their zeros and ones") {
  Random random{4};
  const Table table = normal_table(500, 2, random)
                          .with("narrow", random_one_hot(500, 3, random))
                          .with("wide", random_one_hot(500, 9, random))
                          .with("wider", random_one_hot(500, 30, random));
  check_search(table);
  check_search(table.select({"x0", "narrow"}));
  check_search(table.select({"wide", "wider"}));
}

TEST_CASE("a column of 100,000 levels is never expanded") {
  Random random{5};
  const Table table = normal_table(100'000, 1, random).with("user", random_one_hot(100'000, 100'000, random));
  const Neighbors found =
      kneighbors(NearestNeighbors{.n_neighbors = 1}.fit(Task{table}), table.slice(777, 2));
  CHECK(to_vector(found.rows) == Rows{777, 778});
}
