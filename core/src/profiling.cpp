#include "profiling.hpp"

#include <cauce/core/parallel.hpp>
#include <cauce/core/random.hpp>

#include <algorithm>
#include <cmath>

#include "model_state.hpp"
#include "value_range.hpp"

namespace cauce {
namespace {

/// One row from each of some equal stretches of the table: at random, so that no period can hide.
Rows sampled_rows(std::size_t rows) {
  constexpr std::size_t fewest = 256;
  Rows sampled(std::min(rows, std::clamp(rows / 16, fewest, most_sampled_rows)));
  Random random{0};
  for (std::size_t i = 0; i < sampled.size(); ++i) {
    const std::size_t begin = i * rows / sampled.size();
    sampled[i] = begin + random.below((i + 1) * rows / sampled.size() - begin);
  }
  return sampled;
}

struct Sketch {
  Column sample;
  std::size_t missing = 0;
  ValueRange range = {};
};

ColumnProfile finished(const Sketch& sketch, std::size_t rows) {
  const Column& sample = sketch.sample;
  ColumnProfile profile{static_cast<double>(sketch.missing) / rows, sample.size() - sample.missing_count()};
  if (sample.type() == ColumnType::category) {
    profile.level_shares.resize(sample.levels().size());
    for (const Code code : sample.codes()) {
      if (code != missing_code) profile.level_shares[code] += 1.0 / profile.sample_size;
    }
  } else if (is_numeric(sample.type()) && sketch.missing < rows) {
    std::vector<double> values;
    std::ranges::remove_copy_if(sample.numbers(), std::back_inserter(values),
                                [](double cell) { return std::isnan(cell); });
    if (values.empty()) values.push_back(sketch.range.least);
    std::ranges::sort(values);
    profile.quantiles = quantiles_of(values);
    profile.quantiles.front() = sketch.range.least;
    profile.quantiles.back() = sketch.range.greatest;
  }
  return profile;
}

}  // namespace

std::vector<double> quantiles_of(std::span<const double> sorted) {
  std::vector<double> quantiles(ColumnProfile::steps + 1);
  for (std::size_t step = 0; step < quantiles.size(); ++step)
    quantiles[step] = sorted[std::min(step * sorted.size() / ColumnProfile::steps, sorted.size() - 1)];
  return quantiles;
}

ProfileMaker profiling(const Table& features) {
  const Rows sampled = sampled_rows(features.rows());
  std::vector<std::optional<Sketch>> sketches(features.columns().size());
  parallel_for(sketches.size(), sketches.size() * features.rows(), [&](std::size_t position) {
    const Column& column = features[position];
    const ValueRange range = is_numeric(column.type()) ? range_of(column) : ValueRange{};
    sketches[position] = {column.take(sampled), column.missing_count(), range};
  });
  return [sketches = std::move(sketches), rows = features.rows()] {
    Profile profile{rows};
    for (const std::optional<Sketch>& sketch : sketches) profile.columns.push_back(finished(*sketch, rows));
    return profile;
  };
}

std::optional<Profile> profile_of(const Model& model) {
  if (!model.state().profile) return std::nullopt;
  return model.state().profile();
}

}  // namespace cauce
