#include "kernels/products.hpp"

#include <cauce/core/random.hpp>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// Small whole numbers, whose sums of products are exact in any order.
template <class T>
std::vector<T> whole_numbers(std::size_t count, Random& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.below(15)) - 7;
  return values;
}

/// Calls `check(rows, depth, outputs, random)` on shapes that leave partial vectors and tiles.
template <class Check>
void on_each_shape(const Check& check) {
  on_each_simd_target([&] {
    Random random{1};
    for (const std::size_t rows : {0, 1, 10, 61}) {
      for (const std::size_t depth : {0, 1, 7}) {
        for (const std::size_t outputs : {1, 10, 117}) check(rows, depth, outputs, random);
      }
    }
  });
}

std::vector<double*> starts(std::vector<double>& cells, std::size_t columns, std::size_t rows) {
  std::vector<double*> pointers(columns);
  for (std::size_t i = 0; i < columns; ++i) pointers[i] = cells.data() + i * rows;
  return pointers;
}

}  // namespace

TEST_CASE_TEMPLATE("rows times packed weights equal a plain loop", T, float, double) {
  on_each_shape([](std::size_t rows, std::size_t depth, std::size_t outputs, Random& random) {
    const auto x = whole_numbers<T>(rows * depth, random);
    const auto weights = whole_numbers<T>(outputs * depth, random);
    const auto bias = whole_numbers<T>(outputs, random);
    std::vector<T> expected(rows * outputs);
    for (std::size_t cell = 0; cell < expected.size(); ++cell) {
      expected[cell] = bias[cell % outputs];
      for (std::size_t i = 0; i < depth; ++i) {
        expected[cell] += x[cell / outputs * depth + i] * weights[cell % outputs * depth + i];
      }
    }
    std::vector<T> found(rows * outputs);
    multiply_rows(x.data(), rows, Panels<T>{weights.data(), outputs, depth}, bias.data(), found.data());
    CHECK(found == expected);
  });
}

TEST_CASE("a row alone gives the bits that it gives in a batch") {
  on_each_shape([](std::size_t rows, std::size_t depth, std::size_t outputs, Random& random) {
    std::vector<float> cells((rows + outputs) * depth);
    for (float& cell : cells) cell = static_cast<float>(random.normal());
    const Panels<float> weights{cells.data() + rows * depth, outputs, depth};
    std::vector<float> batch(rows * outputs);
    std::vector<float> alone(rows * outputs);
    multiply_rows(cells.data(), rows, weights, nullptr, batch.data());
    for (std::size_t row = 0; row < rows; ++row) {
      multiply_rows(cells.data() + row * depth, 1, weights, nullptr, &alone[row * outputs]);
    }
    CHECK(alone == batch);
  });
}

TEST_CASE("cross products and Gram matrices equal a plain loop") {
  on_each_shape([](std::size_t rows, std::size_t few, std::size_t many, Random& random) {
    auto cells = whole_numbers<double>((few + many) * rows, random);
    const auto columns = starts(cells, few + many, rows);
    const auto weights = whole_numbers<double>(rows, random);
    std::vector<double> cross(few * many, 1);
    std::vector<double> gram(many * many, 1);
    auto expected_cross = cross;
    auto expected_gram = gram;
    for (std::size_t j = 0; j < many; ++j) {
      for (std::size_t row = 0; row < rows; ++row) {
        const double cell = columns[j][row];
        for (std::size_t i = 0; i < few; ++i) expected_cross[i * many + j] += columns[many + i][row] * cell;
        for (std::size_t i = 0; i <= j; ++i)
          expected_gram[i * many + j] += weights[row] * columns[i][row] * cell;
      }
    }
    const ColumnStarts all{columns.data(), columns.size()};
    add_cross_products(all.last(few), all.first(many), rows, nullptr, cross.data());
    add_gram(all.first(many), rows, weights.data(), gram.data());
    CHECK(cross == expected_cross);
    CHECK(gram == expected_gram);
  });
}

TEST_CASE("projections equal a plain loop") {
  on_each_shape([](std::size_t rows, std::size_t depth, std::size_t outputs, Random& random) {
    auto x = whole_numbers<double>(depth * rows, random);
    const auto directions = whole_numbers<double>(outputs * depth, random);
    const auto bias = whole_numbers<double>(outputs, random);
    std::vector<double> expected(outputs * rows);
    for (std::size_t cell = 0; cell < expected.size(); ++cell) {
      expected[cell] = bias[cell / rows];
      for (std::size_t i = 0; i < depth; ++i) {
        expected[cell] += directions[cell / rows * depth + i] * x[i * rows + cell % rows];
      }
    }
    std::vector<double> found(outputs * rows);
    const auto columns = starts(x, depth, rows);
    project_columns({columns.data(), depth}, rows, directions.data(), bias.data(),
                    starts(found, outputs, rows));
    CHECK(found == expected);
  });
}
