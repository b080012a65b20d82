// Each kernel over columns against a plain loop, on every target and at lengths that leave partial vectors.
#include <cauce/core/random.hpp>

#include <algorithm>
#include <cmath>

#include "linear/row_kernels.hpp"
#include "preprocessing/cell_maps.hpp"
#include "preprocessing/column_statistics.hpp"
#include "preprocessing/power_curve.hpp"
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// Calls `check` with seeded cells that have ties and, after the first, missing ones.
void for_random_cells(const std::function<void(const std::vector<double>&, Random&)>& check) {
  on_each_simd_target([&] {
    for (const std::size_t size : {1, 2, 7, 8, 9, 31, 100, 2048, 4101}) {
      Random random{size};
      std::vector<double> cells{0.25};
      while (cells.size() < size)
        cells.push_back(random.below(9) == 0 ? missing_number : std::round(40 * random.normal()) / 8);
      check(cells, random);
    }
  });
}

void check_map(const Column& found, std::vector<double> cells, const std::function<double(double)>& plain) {
  for (double& cell : cells) cell = std::isnan(cell) ? cell : plain(cell);
  CHECK(largest_gap(found.numbers(), cells) < 1e-12);
}

}  // namespace

TEST_CASE("weighted moments and quantiles equal those of repeated rows") {
  for_random_cells([](const std::vector<double>& cells, Random& random) {
    std::vector<double> weights;
    std::vector<double> repeated;
    for (const double cell : cells) {
      weights.push_back(1 + random.below(3));
      if (!std::isnan(cell)) repeated.insert(repeated.end(), weights.back(), cell);
    }
    std::ranges::sort(repeated);
    double mean = 0;
    double variance = 0;
    for (const double cell : repeated) mean += cell / repeated.size();
    for (const double cell : repeated) variance += std::pow(cell - mean, 2) / repeated.size();
    const Moments found = moments_of(Column::of_numbers(cells), weights);
    CHECK(largest_gap(std::vector{found.mean, found.deviation, found.lowest, found.highest},
                      {mean, std::sqrt(variance), repeated.front(), repeated.back()}) < 1e-11);

    for (const std::vector<double>& shares : {std::vector{0.31, 0.5}, {0, 0.1, 0.5, 0.77, 1}}) {
      std::vector<double> expected;
      for (const double share : shares) {
        const double place = share * (repeated.size() - 1);
        expected.push_back(
            std::lerp(repeated[std::floor(place)], repeated[std::ceil(place)], place - std::floor(place)));
      }
      CHECK(largest_gap(quantiles_of(Column::of_numbers(cells), weights, shares), expected) < 1e-11);
      CHECK(largest_gap(quantiles_of(Column::of_numbers(repeated), {}, shares), expected) < 1e-11);
    }
  });
}

TEST_CASE("maps of cells") {
  for_random_cells([](const std::vector<double>& cells, Random& /*random*/) {
    const Column column = Column::of_numbers(cells);
    check_map(rescaled(column, 2, 4, 1), cells, [](double cell) { return (cell - 2) / 4 + 1; });
    const std::vector<double> edges{-4, -1, 0.25, 0.25, 0.25, 6};
    check_map(mapped(column, edges_reached(edges)), cells,
              [&](double cell) { return std::ranges::upper_bound(edges, cell) - edges.begin(); });
    check_map(mapped(column, interpolated_ranks(edges)), cells, [](double cell) {
      if (cell == 0.25) return 0.6;
      const double place = cell < -1     ? (cell + 4) / 3
                           : cell < 0.25 ? 1 + (cell + 1) / 1.25
                                         : 4 + (cell - 0.25) / 5.75;
      return std::clamp(place / 5, 0.0, 1.0);
    });
    check_map(mapped(mapped(column, logarithms(false)), PowerCurve{false, 0.7, 0}.map()), cells,
              [](double cell) {
                return cell >= 0 ? (std::pow(1 + cell, 0.7) - 1) / 0.7 : -(std::pow(1 - cell, 1.3) - 1) / 1.3;
              });
    const Array<double> filled = with_missing_filled(column, 99).numbers();
    const Array<double> flags = missing_flags(column).numbers();
    std::size_t wrong = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      wrong +=
          filled[row] != (std::isnan(cells[row]) ? 99 : cells[row]) || flags[row] != std::isnan(cells[row])
              ? 1
              : 0;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("log-loss and its slopes") {
  for_random_cells([](const std::vector<double>& cells, Random& random) {
    std::vector<double> first;
    std::vector<double> second;
    std::vector<Code> labels;
    std::vector<double> slopes;
    double loss = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const double gap = second.emplace_back(3 * random.normal()) - first.emplace_back(random.normal());
      const double probability = 1 / (1 + std::exp(-gap));
      slopes.push_back(probability - labels.emplace_back(random.below(2)));
      loss += std::log1p(std::exp(labels.back() == 1 ? -gap : gap));
    }
    CHECK(log_loss_slopes(std::vector{first.data(), second.data()}, cells.size(), labels.data(), nullptr) ==
          doctest::Approx{loss}.epsilon(1e-12));
    CHECK(largest_gap(second, slopes) < 1e-14);
  });
}
