#include "svm/training_set.hpp"

#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

namespace cauce {
namespace {

constexpr Index no_row = std::numeric_limits<Index>::max();

/// The cells that make two rows the same.
struct RowKeys {
  std::vector<Array<double>> numbers;
  std::vector<Array<Code>> codes;

  void add(const Column& column) {
    if (is_numeric(column.type())) return numbers.push_back(column.numbers());
    codes.push_back(column.codes());
  }

  bool are_equal(std::size_t a, std::size_t b) const {
    const auto agree = [&](const auto& cells) { return cells[a] == cells[b]; };
    return std::ranges::all_of(numbers, agree) && std::ranges::all_of(codes, agree);
  }

  std::vector<std::uint64_t> hashes(std::size_t rows) const {
    std::vector<std::uint64_t> all(rows);
    parallel_blocks(rows, 4096, [&](std::size_t begin, std::size_t end) {
      const auto mix_in = [&](const auto& cells) {
        // Adding 0 turns -0 into 0.
        for (std::size_t row = begin; row < end; ++row)
          all[row] = Random{all[row] ^ std::bit_cast<Seed>(cells[row] + 0.0)}.bits();
      };
      std::ranges::for_each(numbers, mix_in);
      std::ranges::for_each(codes, mix_in);
    });
    return all;
  }
};

/// The weighted variance of all the cells, with each one-hot column's zeros.
double variance_of_cells(const Table& features, std::span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  const auto mean_of = [&](const auto& function) {
    double sum = 0;
    for (const auto& [name, column] : features.columns()) {
      if (column.type() == ColumnType::one_hot) {
        const std::vector<double> levels = level_totals(column, weights);
        const double ones = std::reduce(levels.begin(), levels.end());
        sum += ones * function(1) + (total * levels.size() - ones) * function(0);
      } else {
        sum +=
            std::transform_reduce(weights.begin(), weights.end(), column.numbers().begin(), 0.0, std::plus{},
                                  [&](double weight, double cell) { return weight * function(cell); });
      }
    }
    return sum / total / features.feature_count();
  };
  // Measured from one of the cells, equal cells have a variance of exactly 0.
  const double base = is_numeric(features[0].type()) ? features[0].slice(0, 1).numbers()[0] : 0;
  const double mean = mean_of([&](double cell) { return cell - base; });
  return mean_of([&](double cell) { return (cell - base - mean) * (cell - base - mean); });
}

double gamma_for(const KernelOptions& options, const Table& features, std::span<const double> weights) {
  const std::string word = to_string(options.gamma);
  if (word != "scale" && word != "auto") {
    const double number = parse_number<double>(word).value_or(0);
    if (std::isfinite(number) && number > 0) return number;
    throw OptionError{"option 'gamma': found '{}'; expected scale, auto or a number above 0", word};
  }
  if (options.kernel == Kernel::linear || features.feature_count() == 0 || weights.size() == 1) return 1;
  const auto count = static_cast<double>(features.feature_count());
  if (word == "auto") return 1 / count;
  const double variance = variance_of_cells(features, weights);
  if (std::isnormal(1 / (count * variance))) return 1 / (count * variance);
  if (DistinctRows{features, {}}.firsts.size() == 1) return 1;
  throw DataError{
      "the features' variance is too {} to compute gamma from; put a StandardScaler before the SVM",
      variance < 1 ? "small" : "large"};
}

}  // namespace

DistinctRows::DistinctRows(const Table& features, const std::vector<Column>& labels) {
  const std::size_t rows = features.rows();
  if (rows >= no_row) throw DataError{"there are {} rows; an SVM takes fewer than {}", rows, no_row};
  RowKeys keys;
  for (const auto& [name, column] : features.columns()) keys.add(column);
  for (const Column& column : labels) keys.add(column);
  const std::vector<std::uint64_t> hashes = keys.hashes(rows);

  Indices slots(std::bit_ceil(2 * rows), no_row);
  positions.resize(rows);
  for (Index row = 0; row < rows; ++row) {
    std::size_t slot = hashes[row] & (slots.size() - 1);
    while (slots[slot] != no_row &&
           !(hashes[slots[slot]] == hashes[row] && keys.are_equal(slots[slot], row))) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == no_row) {
      slots[slot] = row;
      positions[row] = firsts.size();
      firsts.push_back(row);
    }
    positions[row] = positions[slots[slot]];
  }
}

std::vector<double> DistinctRows::totals(std::span<const double> weights) const {
  std::vector<double> sums(firsts.size());
  for (std::size_t row = 0; row < positions.size(); ++row)
    sums[positions[row]] += weights.empty() ? 1 : weights[row];
  return sums;
}

TrainingSet::TrainingSet(const Task& task, const std::vector<Column>& labels, const KernelOptions& options)
    : distinct{task.features(), labels},
      features{distinct.firsts.size() == task.rows() ? task.features()
                                                     : task.features().take(distinct.firsts)},
      source_rows{gather(task.source_rows(), distinct.firsts)},
      copies{distinct.totals(task.weights())},
      kernel{options.kernel, gamma_for(options, features, copies), options.coef0, options.degree},
      points{KernelSpace{kernel, features}, features} {
  for (std::size_t row = 0; row < size(); ++row) {
    if (std::abs(points.own_value(row)) < 1e150 && std::isfinite(points.offsets[row])) continue;
    throw DataError{
        "row index {} is too large for the kernel to be computed; put a StandardScaler before the SVM",
        source_rows[row]};
  }
}

double factor_bound(double cost, double weight) {
  const double bound = cost * weight;
  if (bound >= 1e-100 && bound <= 1e100) return bound;
  throw DataError{"C times a row's weight is {}; expected a value from 1e-100 to 1e100", bound};
}

void warn_unless_converged(std::string_view step_name, std::span<const Solution> solutions) {
  if (std::ranges::all_of(solutions, &Solution::converged)) return;
  warn(fmt::format(
      "{} did not converge, so it may predict badly; scale the features, lower C, or raise max_iter or tol",
      step_name));
}

}  // namespace cauce
