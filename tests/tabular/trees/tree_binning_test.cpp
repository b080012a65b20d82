#include "trees/binning.hpp"

#include <array>
#include <set>

#include "tables.hpp"
#include "trees/histogram.hpp"

using namespace cauce;
using namespace cauce::testing;
using namespace cauce::trees;

namespace {

BinnedTable binned(const Task& task, std::size_t max_bins) {
  return bin_table(task.features(), {}, {task, Kind::regressor, task.weights()}, max_bins);
}

}  // namespace

TEST_CASE("ranks count the smaller distinct values, down to the last bit") {
  Random random{1};
  for (const std::size_t rows : {1, 2, 17, 1000}) {
    const Column column = numbers(rows, [&](auto) {
      const double near_one = 1 + random.below(300) * 0x1p-52;
      return std::array{near_one, -near_one, random.normal(), 0.0, -0.0, missing_number}[random.below(6)];
    });
    std::set<double> distinct;
    for (const double cell : column.numbers()) {
      if (!std::isnan(cell)) distinct.insert(cell);
    }
    std::vector<std::uint16_t> expected;
    for (const double cell : column.numbers()) {
      expected.push_back(std::isnan(cell) ? 0 : 1 + std::distance(distinct.begin(), distinct.find(cell)));
    }
    CHECK(to_vector(KeyTable{{{"x", column}}, Keying::exact}.narrow) == expected);
  }
}

TEST_CASE("bins hold equal weight, or one value each if there are few") {
  const Column x = numbers(8, [](std::size_t row) { return row; });
  const Task task = regression({{"x", x}}, x);
  CHECK(binned(task, 4).columns[0].edges == std::vector{1.5, 3.5, 5.5, above_all});
  CHECK(binned(task, 8).columns[0].count == 8);
  const Task heavy_start = weighted(task, Column::of_numbers({3, 3, 1, 1, 1, 1, 1, 1}));
  CHECK(binned(heavy_start, 4).columns[0].edges == std::vector{0.5, 1.5, 4.5, above_all});
}

TEST_CASE("histograms equal plain sums for any number of columns") {
  Random random{2};
  const std::size_t rows = 4500;
  std::vector<NamedColumn> columns{{"constant", numbers(rows, [](auto) { return 1; })}};
  while (columns.size() < 35) {
    columns.push_back(
        {std::to_string(columns.size()), numbers(rows, [&](auto) { return random.below(300); })});
  }
  const BinnedTable table = binned(regression(Table{columns}, columns[0].column), 255);
  const Buffer<std::int64_t> packed{rows};
  const Buffer<Sums> whole{rows};
  const Quanta quanta = Quanta::packing(rows, 1, 1);
  std::vector<std::uint32_t> picked;
  std::vector<Sums> expected(columns.size() * sums_per_column);
  for (std::uint32_t row = 0; row < rows; ++row) {
    // The largest values, for all the rows of the first tile in one bin of the constant column.
    const std::int64_t most = 1 << Packing::value_bits;
    const std::int64_t gradient = row < 2500 ? -most : most - row;
    const std::int64_t hessian = row < 2500 ? most : row;
    whole[row] = {gradient, (hessian << quanta.count_bits) + 1};
    packed[row] = (gradient << Packing::gradient_shift) + (hessian << Packing::count_bits) + 1;
    if (row % 20 == 0) continue;
    picked.push_back(row);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      expected[column * sums_per_column + table.column(column)[row]] += whole[row];
    }
  }
  on_each_simd_target([&] {
    for (const Gradients gradients : {Gradients{.quanta = quanta, .packed = packed.data()},
                                      Gradients{.quanta = quanta, .whole = whole.data()}}) {
      for (const std::size_t cut : {1, 16, 23}) {
        const Buffer<Sums> histogram{expected.size()};
        std::ranges::fill(histogram, Sums{});
        add_rows(table, gradients, picked, 0, cut, histogram.data());
        add_rows(table, gradients, picked, cut, columns.size(), histogram.data());
        CHECK(std::ranges::equal(histogram, expected, {}, &Sums::gradient, &Sums::gradient));
        CHECK(
            std::ranges::equal(histogram, expected, {}, &Sums::hessian_and_count, &Sums::hessian_and_count));
      }
    }
  });
}
