#include "steps/encoding.hpp"

#include <cauce/core/dense.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/scalers.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cauce {
namespace {

/// The statistics of each number column; one-hot features stay 0 and 1.
Standardization standardization_of(const Table& dense) {
  Names numeric;
  for (const auto& [name, column] : dense.columns()) {
    if (is_numeric(column.type())) numeric.push_back(name);
  }
  const Scaling scaling = numeric.empty() ? Scaling{} : StandardScaler{}.learn(dense.select(numeric));
  std::vector<double> centers;
  std::vector<double> scales;
  for (std::size_t next = 0; const auto& [name, column] : dense.columns()) {
    const bool is_scaled = is_numeric(column.type());
    centers.insert(centers.end(), column.feature_count(), is_scaled ? scaling.centers[next] : 0);
    scales.insert(scales.end(), column.feature_count(), is_scaled ? scaling.scales[next] : 1);
    if (is_scaled) ++next;
  }
  return {std::move(centers), std::move(scales)};
}

Table without(const Table& features, std::span<const EmbeddedColumn> embedded) {
  Names names;
  for (const EmbeddedColumn& column : embedded) names.push_back(column.name);
  return features.drop(names);
}

Table target_of(const Task& task) { return {{task.roles().target, task.target()}}; }

std::size_t usual_embedding_size(std::size_t levels) {
  return std::min<std::size_t>(32, 1 + std::ceil(std::sqrt(levels)));
}

}  // namespace

Encoding Encoding::of(const Task& task, bool has_classes, std::size_t widest_one_hot,
                      std::optional<std::size_t> embedding_size) {
  std::vector<EmbeddedColumn> embedded;
  for (const auto& [name, column] : task.features().columns()) {
    const std::size_t levels = column.levels().size();
    if (column.type() == ColumnType::category || levels > widest_one_hot)
      embedded.push_back({name, levels, embedding_size.value_or(usual_embedding_size(levels))});
  }
  const Table dense = without(task.features(), embedded);
  require_dense(dense);
  return {standardization_of(dense), std::move(embedded),
          has_classes ? Standardization{} : standardization_of(target_of(task)),
          has_classes ? task.labels().classes.size() : 0};
}

std::size_t Encoding::inputs() const {
  return std::transform_reduce(embedded.begin(), embedded.end(), codes_at(), std::plus{},
                               [](const EmbeddedColumn& column) { return column.size; });
}

Array<float> Encoding::rows_of(const Task& task, std::span<const double> weights) const {
  const Table dense = without(task.features(), embedded);
  const Table quantities = target_of(task);
  const double largest = weights.empty() ? 1 : std::ranges::max(weights);
  const double mean_share =
      std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus{},
                            [&](double weight) { return weight / largest / task.rows(); });
  std::vector<const Code*> codes;
  codes.reserve(embedded.size() + 1);
  for (const EmbeddedColumn& column : embedded) codes.push_back(task.features()[column.name].codes().data());
  if (classes > 0) codes.push_back(task.labels().codes.data());

  Buffer<float> cells{task.rows() * width()};
  parallel_blocks(task.rows(), 4096, [&](std::size_t begin, std::size_t end) {
    features.write(dense, begin, end, &cells[begin * width()], width());
    if (classes == 0) target.write(quantities, begin, end, &cells[begin * width() + target_at()], width());
    for (std::size_t i = begin; i < end; ++i) {
      float* row = &cells[i * width()];
      for (std::size_t j = 0; j < codes.size(); ++j) row[codes_at() + j] = std::bit_cast<float>(codes[j][i]);
      row[weight_at()] = weights.empty() ? 1 : static_cast<float>(weights[i] / largest / mean_share);
    }
  });
  return cells;
}

}  // namespace cauce
