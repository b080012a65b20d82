#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/reduction.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "design.hpp"
#include "linear_row.hpp"
#include "preprocessing/column_statistics.hpp"
#include "preprocessing/per_column.hpp"
#include "symmetric_eigen.hpp"

namespace cauce {
namespace {

/// The eigensystem of X'WX, with `most` directions, for no fewer rows than features.
Eigensystem by_features(const Design& design, const Array<double>& weights, std::size_t most) {
  const std::size_t width = design.width();
  const std::size_t block_rows = std::min(Design::block_rows(width), design.rows);
  const auto add = [&](std::size_t first, std::size_t last, double* sums) {
    const ColumnBlock scratch{width, block_rows};
    std::vector<const double*> starts(width);
    for (std::size_t begin = first * block_rows; begin < std::min(last * block_rows, design.rows);
         begin += block_rows) {
      const std::size_t rows = std::min(block_rows, design.rows - begin);
      design.load(begin, rows, scratch, starts);
      add_gram(starts, rows, weights.empty() ? nullptr : &weights[begin], sums);
    }
  };
  const double cost = design.rows * (width / 2.0 + 12) * width;
  return symmetric_eigen(sum_over_blocks(block_count(design.rows, block_rows), width * width, cost, add),
                         width, most);
}

/// The same from the smaller matrix XX'.
Eigensystem by_rows(const Design& design, const Array<double>& weights, std::size_t most) {
  const std::size_t width = design.width();
  const ColumnBlock rows{design.rows, width};
  const Buffer<double> scratch{design.rows};
  for (const auto& [column, feature, center, factor] : design.numeric) {
    for (std::size_t row = 0; const double cell : column.numbers(0, scratch)) {
      rows[row][feature] = (cell - center) * factor * (weights.empty() ? 1 : std::sqrt(weights[row]));
      ++row;
    }
  }
  std::vector<double> gram(design.rows * design.rows);
  add_gram(rows.columns(), width, nullptr, gram.data());
  Eigensystem system = symmetric_eigen(gram, design.rows, most);

  std::vector<double> directions(most * width);
  std::vector<double*> starts;
  for (std::size_t k = 0; k < most; ++k) {
    const bool varies = system.values[k] > 1e-14 * system.values[0];
    for (double& entry : std::span{system.vectors}.subspan(k * design.rows, design.rows)) {
      entry = varies ? entry / std::sqrt(system.values[k]) : 0;
    }
    starts.push_back(&directions[k * width]);
  }
  project_columns(rows.columns(), width, system.vectors.data(), nullptr, starts);
  return {std::move(system.values), std::move(directions)};
}

void make_largest_entry_positive(std::span<double> direction) {
  const double largest = std::ranges::max(direction, {}, [](double entry) { return std::abs(entry); });
  for (double& entry : direction) entry = largest < 0 ? -entry : entry;
}

/// What divides an output. A direction in which the rows do not vary is not blown up.
double divisor(const PCA::Learned& pca, std::size_t component) {
  return pca.whiten && pca.shares[component] > 1e-14 ? pca.deviations[component] : 1;
}

LinearWeights projection_of(const PCA::Learned& pca) {
  std::vector<double> coefficients(pca.components.size());
  std::vector<double> intercepts(pca.shares.size());
  for (std::size_t k = 0, i = 0; k < intercepts.size(); ++k) {
    for (const double mean : pca.means) {
      coefficients[i] = pca.components[i] / divisor(pca, k);
      intercepts[k] -= coefficients[i++] * mean;
    }
  }
  return {std::move(coefficients), std::move(intercepts)};
}

Table as_columns(const Array<double>& cells, const Names& names, std::size_t rows) {
  std::vector<NamedColumn> columns;
  for (const std::string& name : names)
    columns.push_back({name, Column::of_numbers(cells.slice(columns.size() * rows, rows))});
  return {std::move(columns), rows};
}

Names component_names(std::size_t count) {
  Names names;
  for (std::size_t k = 0; k < count; ++k) names.push_back("pca" + std::to_string(k));
  return names;
}

}  // namespace

void PCA::declare(Options& options) {
  options.add("n_components", n_components, at_least(1), "The most directions; none keeps all");
  options.add("variance", variance, above(0).up_to(1),
              "Stop once the directions explain more than this share");
  options.add("whiten", whiten, "Give each output variance 1");
}

PCA::Learned PCA::learn(const Task& task) const {
  const std::size_t width = task.features().feature_count();
  const std::size_t rank = std::min(width, task.rows());
  if (rank > max_rank || rank < n_components.value_or(1)) {
    throw DataError{
        "PCA cannot give {} components from {} rows by {} features; the smaller of those must be from {} to "
        "{}",
        n_components.value_or(rank),
        task.rows(),
        width,
        n_components.value_or(1),
        max_rank};
  }
  const Table dense = expand_one_hot(task.features());
  const auto moments =
      per_column(dense, [&](const NamedColumn& named) { return moments_of(named.column, task.weights()); });
  // One factor for all keeps the squares within range, and the directions as they are.
  const double largest = std::ranges::max(each(moments, &Moments::deviation));
  const double unit = std::isnormal(largest) ? largest : 1;
  Design design{dense, false};
  for (Design::Numeric& numeric : design.numeric)
    std::tie(numeric.center, numeric.factor) = std::pair{moments[numeric.feature].mean, 1 / unit};

  const std::size_t most = n_components.value_or(rank);
  auto [squares, directions] = width <= task.rows() ? by_features(design, task.weights(), most)
                                                    : by_rows(design, task.weights(), most);
  const double total = std::reduce(squares.begin(), squares.end());
  const double degrees = moments[0].weight > 1.5 ? moments[0].weight - 1 : moments[0].weight;
  std::vector<double> deviations;
  std::vector<double> shares;
  double explained = 0;
  while (shares.size() < most && (variance == 1 || explained <= variance)) {
    const double square = std::max(squares[shares.size()], 0.0);
    make_largest_entry_positive(std::span{directions}.subspan(shares.size() * width, width));
    deviations.push_back(unit * std::sqrt(square / degrees));
    shares.push_back(total > 0 ? square / total : 0);
    explained += shares.back();
  }
  directions.resize(shares.size() * width);
  return {each(moments, &Moments::mean), std::move(directions), std::move(deviations), std::move(shares),
          whiten};
}

Table PCA::Learned::transform(const Table& table) const {
  return as_columns(projection_of(*this).predict(table), component_names(shares.size()), table.rows());
}

void PCA::Learned::plan_row(RowPlan& plan) const {
  plan.give(plan_scores(plan, plan.keep(projection_of(*this))));
}

Table PCA::Learned::inverse_transform(const Table& table, const Signature& signature) const {
  std::vector<double> coefficients;
  for (std::size_t feature = 0; feature < means.size(); ++feature) {
    for (std::size_t k = 0; k < shares.size(); ++k)
      coefficients.push_back(components[k * means.size() + feature] * divisor(*this, k));
  }
  return as_columns(LinearWeights{std::move(coefficients), means}.predict(table),
                    signature.inputs.feature_names(), table.rows());
}

Table PCA::Learned::statistics(const Signature& /*signature*/) const {
  return {{"component", Column::of_names(component_names(shares.size()))},
          {"deviation", Column::of_numbers(deviations)},
          {"variance_share", Column::of_numbers(shares)}};
}

void PCA::Learned::save(ArchiveWriter& archive) const {
  archive.put_array("means", means);
  archive.put_array("components", components, {std::ssize(shares), std::ssize(means)});
  archive.put_array("deviations", deviations);
  archive.put_array("shares", shares);
  archive.put("whiten", whiten);
}

PCA::Learned PCA::Learned::load(const ArchiveReader& archive, const Signature& signature) {
  const std::size_t width = signature.inputs.feature_count();
  const Array<double> shares = archive.finite_array("shares");
  archive.require(!shares.empty(), "there is a component");
  return {archive.finite_array("means", width), archive.finite_array("components", shares.size() * width),
          archive.finite_array("deviations", shares.size()), shares, archive.get<bool>("whiten")};
}

}  // namespace cauce
