#include "neighbors/points.hpp"

#include <cauce/core/dense.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/random.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/split_features.hpp"

namespace cauce {
namespace {

/// The median of `value(row)` over a few rows, always the same ones.
template <class Function>
double sampled_median(std::size_t rows, const Function& value) {
  std::array<double, 31> sample{};
  Random random{0};
  for (double& item : sample) item = value(random.below(rows));
  std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
  return sample[sample.size() / 2];
}

template <class T>
double inverse_length(std::span<const T> numbers, std::size_t ones) {
  const double squares = std::transform_reduce(numbers.begin(), numbers.end(), static_cast<double>(ones),
                                               std::plus{}, [](double number) { return number * number; });
  if (squares > 1e-280 && squares < 1e280) return 1 / std::sqrt(squares);
  double length = std::sqrt(ones);
  for (const double number : numbers) length = std::hypot(length, number);
  return std::isfinite(1 / length) ? 1 / length : 0;
}

}  // namespace

PointCells PointCells::of(const Table& table) {
  const SplitFeatures split = SplitFeatures::of(table);
  PointCells cells{
      table.rows(), split.dense.feature_count(), split.coded.columns().size(), {}, split.codes()};
  const auto fits_float = [](const NamedColumn& named) {
    return named.column.floats() != nullptr || named.column.type() == ColumnType::one_hot;
  };
  if (std::ranges::all_of(split.dense.columns(), fits_float)) {
    cells.numbers = to_row_major<float>(split.dense);
  } else {
    cells.numbers = to_row_major<double>(split.dense);
  }
  return cells;
}

void PointCells::save(ArchiveWriter& archive) const {
  const auto shape = [&](std::int64_t width) { return std::vector{static_cast<std::int64_t>(size), width}; };
  std::visit([&](const auto& items) { archive.put_array("numbers", items, shape(depth)); }, numbers);
  archive.put_array("codes", codes, shape(code_depth));
}

PointCells PointCells::load(const ArchiveReader& archive, const Schema& schema, std::size_t rows) {
  const SplitFeatures split = SplitFeatures::of(schema.empty_table());
  PointCells cells{rows, split.dense.feature_count(), split.coded.columns().size(), {}, {}};
  if (archive.tensor("numbers").dtype == DType::f32) {
    const auto floats = archive.array<float>("numbers", rows * cells.depth);
    archive.require(std::ranges::all_of(floats, [](float cell) { return std::isfinite(cell); }),
                    "the rows are finite");
    cells.numbers = floats;
  } else {
    cells.numbers = archive.finite_array("numbers", rows * cells.depth);
  }
  cells.codes = archive.array<Code>("codes", rows * cells.code_depth);
  for (std::size_t i = 0; i < cells.codes.size(); ++i) {
    const auto levels = static_cast<Code>(split.coded[i % cells.code_depth].feature_count());
    archive.require(cells.codes[i] >= missing_code && cells.codes[i] < levels,
                    "each code is a level of its column");
  }
  return cells;
}

Points::Points(PointCells cells, Distance metric) : cells_{std::move(cells)}, metric_{metric} {
  if (metric_ == Distance::cosine) {
    find_directions();
  } else {
    scale_ = typical_scale();
  }
}

Points::Points(PointCells cells, const Points& indexed)
    : cells_{std::move(cells)}, metric_{indexed.metric_}, scale_{indexed.scale_} {
  if (metric_ == Distance::cosine) find_directions();
}

double Points::typical_scale() const {
  const double magnitude = sampled_median(size(), [&](std::size_t row) {
    double largest = code_depth() > 0 ? 1 : 0;
    for (std::size_t axis = 0; axis < depth(); ++axis)
      largest = std::max(largest, std::abs(coordinate(row, axis)));
    return largest;
  });
  return std::isnormal(magnitude) ? std::ldexp(1.0, -std::ilogb(magnitude)) : 1;
}

void Points::find_directions() {
  Buffer<double> factors{size()};
  const auto fill = [&](const auto& numbers) {
    parallel_blocks(size(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        factors[row] =
            inverse_length(std::span{numbers}.subspan(row * depth(), depth()), count_ones(codes(row)));
      }
    });
  };
  std::visit(fill, cells_.numbers);
  factors_ = std::move(factors);
}

Point Points::at(std::size_t row, double* scratch) const {
  const double by = factor(row);
  const auto write = [&](const auto& numbers) {
    const auto* first = numbers.data() + row * depth();
    std::transform(first, first + depth(), scratch, [by](double number) { return number * by; });
  };
  std::visit(write, cells_.numbers);
  return {{scratch, depth()}, codes(row), by};
}

Point Points::place(std::span<double> numbers, std::span<const Code> row_codes) const {
  const double by =
      metric_ == Distance::cosine ? inverse_length<double>(numbers, count_ones(row_codes)) : scale_;
  for (double& number : numbers) number *= by;
  return {numbers, row_codes, by};
}

std::vector<double> Points::middle() const {
  std::vector<double> medians(depth());
  for (std::size_t axis = 0; axis < depth(); ++axis) {
    medians[axis] = sampled_median(size(), [&](std::size_t row) { return coordinate(row, axis); });
  }
  return medians;
}

bool Points::has_zero_row() const { return std::ranges::find(factors_, 0.0) != factors_.end(); }

double Points::gap(const Point& query, std::size_t row) const {
  const double by = factor(row);
  if (by == 0 || query.factor == 0) return right_angle_gap;
  const auto term = [absolute = metric_ == Distance::manhattan](double difference) {
    return absolute ? std::abs(difference) : difference * difference;
  };
  const auto add_numbers = [&](const auto& numbers) {
    const auto* first = numbers.data() + row * depth();
    double sum = 0;
    for (std::size_t axis = 0; axis < depth(); ++axis)
      sum += term(first[axis] * by - query.coordinates[axis]);
    return sum;
  };
  double sum = std::visit(add_numbers, cells_.numbers);
  for (std::size_t i = 0; i < code_depth(); ++i) {
    const double own = codes(row)[i] == missing_code ? 0 : by;
    const double other = query.codes[i] == missing_code ? 0 : query.factor;
    sum += codes(row)[i] == query.codes[i] ? term(own - other) : term(own) + term(other);
  }
  return sum;
}

double Points::distance(double gap) const {
  if (metric_ == Distance::cosine) return std::min(gap / 2, 2.0);
  return (metric_ == Distance::manhattan ? gap : std::sqrt(gap)) / scale_;
}

}  // namespace cauce
