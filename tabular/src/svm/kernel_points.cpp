#include "svm/kernel_points.hpp"

#include <cauce/core/dense.hpp>

#include <cmath>
#include <numeric>

#include "kernels/split_features.hpp"

namespace cauce {
namespace {

double squared_length(std::span<const double> numbers) {
  return std::transform_reduce(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
}

/// Each dense feature's mean, or 0 for a one-hot one, and a bound on any row's squared distance from there.
std::pair<std::vector<double>, double> centre_and_reach(const Table& dense) {
  std::vector<double> centre;
  double reach = 0;
  for (const auto& [name, column] : dense.columns()) {
    if (column.type() == ColumnType::one_hot || column.size() == 0) {
      centre.resize(centre.size() + column.feature_count());
      reach += 1;
      continue;
    }
    const Array<double> cells = column.numbers();
    double sum = 0;
    double farthest = 0;
    for (const double cell : cells) {
      sum += cell - cells[0];
      farthest = std::max(farthest, std::abs(cell - cells[0]));
    }
    centre.push_back(cells[0] + sum / cells.size());
    reach += 4 * farthest * farthest;
  }
  return {std::move(centre), reach};
}

}  // namespace

KernelSpace::KernelSpace(const KernelFunction& kernel, const Table& table) {
  auto [means, reach] = centre_and_reach(SplitFeatures::of(table).dense);
  centre.resize(means.size());
  if (kernel.kind == Kernel::linear) {
    centre = std::move(means);  // The intercept makes up for it exactly.
  } else if (kernel.kind == Kernel::poly) {
    scale = std::sqrt(kernel.gamma);
    match = kernel.gamma;
    constant = kernel.coef0;
    degree = kernel.degree;
  } else {
    // Products leave an error of about this, times 2^-53, in the exponent.
    const bool is_compact = kernel.gamma * reach < 1e5;
    form = is_compact ? KernelForm::exp_of_products : KernelForm::exp_of_differences;
    if (is_compact) centre = std::move(means);
    match = 2 * kernel.gamma;
    scale = std::sqrt(is_compact ? match : kernel.gamma);
  }
}

KernelPoints::KernelPoints(KernelSpace its_space, const Table& table)
    : space{std::move(its_space)}, depth{space.centre.size()}, level_starts{depth}, offsets{table.rows()} {
  const SplitFeatures split = SplitFeatures::of(table);
  require_dense(split.dense);
  for (const auto& [name, column] : split.coded.columns())
    level_starts.push_back(feature_count() + column.feature_count());
  codes = split.codes();
  numbers = Buffer<double>{table.rows() * depth};
  parallel_blocks(table.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    write_row_major(split.dense, begin, end, numbers.data() + begin * depth);
    for (std::size_t row = begin; row < end; ++row) place(row);
  });
}

void KernelPoints::place(std::size_t row) {
  const std::span<double> cells = numbers.span(row * depth, depth);
  for (std::size_t i = 0; i < depth; ++i) cells[i] = (cells[i] - space.centre[i]) * space.scale;
  const double dense_part = space.form == KernelForm::exp_of_products ? squared_length(cells) : 0;
  offsets[row] = space.form == KernelForm::power_of_products
                     ? space.constant / 2
                     : -(dense_part + space.match * count_ones(codes_of(row))) / 2;
}

double KernelPoints::own_value(std::size_t row) const {
  if (space.form != KernelForm::power_of_products) return 1;
  return std::pow(squared_length(numbers_of(row)) + space.match * count_ones(codes_of(row)) + space.constant,
                  space.degree);
}

PackedPoints::PackedPoints(const KernelPoints& points, std::span<const Index> rows)
    : numbers{rows.size(), points.depth},
      codes{rows.size(), points.code_depth()},
      offsets(padded(rows.size())) {
  pack(points, rows);
}

void PackedPoints::pack(const KernelPoints& points, std::span<const Index> rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    numbers.set(i, points.numbers_of(rows[i]).data());
    for (std::size_t j = 0; j < codes.depth(); ++j)
      codes.at(i, j) = packed_code<double>(points.codes_of(rows[i])[j]);
    offsets[i] = points.offsets[rows[i]];
  }
}

Indices indices(std::size_t begin, std::size_t end) {
  Indices all(end - begin);
  std::iota(all.begin(), all.end(), begin);
  return all;
}

}  // namespace cauce
