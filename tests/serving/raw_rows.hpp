// Seeded raw rows of every column type, and the check that a Predictor agrees with a batch.
#pragma once

#include <cauce/core/dense.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/core/random.hpp>

#include <algorithm>
#include <cmath>

#include "allocations.hpp"
#include "support/helpers.hpp"

namespace cauce::testing {

/// A task with `classes` classes, or with 0 a quantity. With `has_news`, some levels are ones that other
/// tasks lack.
inline Task raw_task(std::size_t rows, std::size_t classes, std::uint64_t seed, bool has_news = false) {
  Random random{seed};
  std::vector<double> uso, importe, target;
  std::vector<std::int64_t> code, opened, closed;
  std::vector<std::optional<std::string>> canal, town;
  const auto is_absent = [&] { return random.below(10) == 0; };
  for (std::size_t row = 0; row < rows; ++row) {
    const double signal = random.uniform();
    const std::size_t channel = random.below(has_news ? 4 : 3);
    uso.push_back(is_absent() ? missing_number : signal);
    importe.push_back(std::exp(4 * random.uniform()));
    code.push_back(is_absent() ? missing_integer : (std::int64_t{1} << 53) + random.below(has_news ? 5 : 4));
    opened.push_back(is_absent() ? missing_integer : 1'700'000'000'000'000 + random.below(1ULL << 45));
    closed.push_back(1'740'000'000'000'000 + random.below(1ULL << 45));
    canal.push_back(is_absent() ? std::nullopt
                                : std::optional{Names{"web", "shop", "phone", "missing"}[channel]});
    town.emplace_back("a town with a long name, " + std::to_string(random.below(has_news ? 90 : 80)));
    const double level = (2 * signal + (channel == 1 ? 1 : 0) + random.uniform()) / 4;
    target.push_back(classes == 0 ? 1 + level : std::floor(level * classes));
  }
  return {{{"uso", Column::of_numbers(uso)},
           {"importe", Column::of_numbers(importe)},
           {"code", Column::of_integers(code)},
           {"opened", Column::of_timestamps(opened)},
           {"closed", Column::of_timestamps(closed)},
           {"canal", Column::of_texts(canal)},
           {"town", Column::of_texts(town)},
           {"y", Column::of_numbers(target)}},
          {.target = "y"}};
}

inline Table batch_result(const Model& model, const Table& rows) {
  if (model.kind() == Kind::transformer) return model.transform(rows);
  if (model.kind() == Kind::classifier) return model.predict_proba(rows);
  return {{"", model.predict(rows)}};
}

/// Checks that each row gets the batch's bits and label, and returns how often the rows allocated.
inline std::size_t check_rows(const Model& model, const Table& rows) {
  const Table batch = batch_result(model, rows);
  const Array<double> expected = to_row_major<double>(batch);
  const Column labels = model.kind() == Kind::classifier ? model.predict(rows) : Column{};
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const std::size_t width = batch.feature_count();
  Predictor predictor = model.predictor();
  std::size_t allocations = 0;
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::size_t before = allocation_count();
    const Prediction prediction = predictor.set_row(rows, row).predict();
    allocations += allocation_count() - before;
    wrong += std::ranges::equal(prediction.outputs(), expected.slice(row * width, width), same) ? 0 : 1;
    wrong += labels.size() == 0 || labels.text(row) == prediction.label() ? 0 : 1;
  }
  CHECK(wrong == 0);
  return allocations;
}

}  // namespace cauce::testing
