// Cases for any built-in step, which the row describes in step.json.
#include <cauce/core/dense.hpp>
#include <cauce/core/files.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <cmath>
#include <numeric>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

Step step_of(const Input& input) {
  const Array<std::byte> json = read_file(input.folder / "step.json");
  return Step::from_json({reinterpret_cast<const char*>(json.data()), json.size()}, builtin_steps());
}

Quality size_of(const Table& output) {
  const Array<double> cells = to_row_major<double>(output);
  const auto size = [](double cell) { return std::isnan(cell) ? 0 : std::abs(cell); };
  return {{"columns", output.feature_count()},
          {"mean_size",
           std::transform_reduce(cells.begin(), cells.end(), 0.0, std::plus{}, size) / cells.size()}};
}

Work transforming(const Input& input) {
  const auto output = std::make_shared<Table>();
  return {[=, step = step_of(input), train = task_of(input, "train")] {
            *output = {};
            *output = step.fit_transform({unexamined(train.table()), train.roles()}).output.features();
          },
          [=] { return size_of(*output); }};
}

const Case fit{"fit", [](const Input& input) { return fitting(step_of(input), input); }};
const Case fit_transform{"fit_transform", transforming};

}  // namespace
}  // namespace cauce::bench
