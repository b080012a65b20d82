// Tables for the tests of neighbours and SVM.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/core/registry.hpp>
#include <cauce/io/csv.hpp>

#include "support/helpers.hpp"
#include "support/reference.hpp"

namespace cauce::testing {

/// Number columns x0, x1 and so on, whose cells come from `draw()`.
template <class Draw>
Table drawn_table(std::size_t rows, std::size_t columns, Draw draw) {
  std::vector<NamedColumn> named;
  for (std::size_t column = 0; column < columns; ++column) {
    std::vector<double> cells(rows);
    for (double& cell : cells) cell = draw();
    named.push_back({"x" + std::to_string(column), Column::of_numbers(std::move(cells))});
  }
  return {std::move(named), rows};
}

inline Table normal_table(std::size_t rows, std::size_t columns, Random& random) {
  return drawn_table(rows, columns, [&] { return random.normal(); });
}

/// A one-hot column in which some rows are all zeros.
inline Column random_one_hot(std::size_t rows, std::size_t levels, Random& random) {
  Names names(levels);
  for (std::size_t level = 0; level < levels; ++level) names[level] = std::to_string(level);
  std::vector<Code> codes(rows);
  for (Code& code : codes) code = static_cast<Code>(random.below(levels + 1)) - 1;
  return Column::of_one_hot(std::move(codes), Dictionary{std::move(names)});
}

/// The table with each number x replaced by `x * factor + offset`.
inline Table rescaled(const Table& table, double factor, double offset) {
  return table.map([=](const Column& column, std::size_t) {
    std::vector<double> cells = to_vector(column.numbers());
    for (double& cell : cells) cell = cell * factor + offset;
    return Column::of_numbers(std::move(cells));
  });
}

/// A bundled table whose target is the column `target`.
inline Task bundled_task(const std::string& name) {
  return {read_csv(source_path("datasets/" + name + ".csv")), {.target = "target"}};
}

/// How many of the validation rows of a bundled table the step gets right, after fitting on its training
/// rows.
inline double validation_hits(const Step& step, const std::string& name) {
  const Task task = bundled_task(name);
  const Task validation = task.take(expected_rows("/" + name + "/validation"));
  const Column predicted =
      step.fit(task.take(expected_rows("/" + name + "/train"))).predict(validation.features());
  double hits = 0;
  for (std::size_t row = 0; row < validation.rows(); ++row)
    hits += predicted.text(row) == validation.target().text(row) ? 1 : 0;
  return hits;
}

/// Saves `learned`, with `value` under `key`, and loads it for `signature`.
template <class Learned>
void reload(const Learned& learned, const Signature& signature, std::string_view key = "unused",
            const Value& value = {}) {
  const ScratchFolder folder;
  ArchiveWriter archive;
  learned.save(archive);
  archive.put(key, value);
  archive.save(folder / "learned", "test");
  const Registry registry;
  Learned::load(ArchiveReader::open(folder / "learned", "test", registry), signature);
}

}  // namespace cauce::testing
