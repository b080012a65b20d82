#include "sequences/step_order.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <numeric>

namespace cauce {
namespace {

// The rows by group, each group in the task's order.
StepOrder by_group(const Task& task) {
  Rows rows(task.rows());
  if (task.roles().group.empty()) {
    std::iota(rows.begin(), rows.end(), 0);
    return {std::move(rows), {task.rows()}};
  }
  const Column groups = categorize(task.role_columns()[task.roles().group]);
  const Array<Code>& codes = groups.codes();
  Rows lengths(groups.levels().size());
  for (const Code code : codes) ++lengths[code];
  Rows next(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), next.begin(), std::size_t{0});
  for (std::size_t row = 0; row < codes.size(); ++row) rows[next[codes[row]]++] = row;
  return {std::move(rows), std::move(lengths)};
}

std::string run_name(const Task& task, std::size_t row) {
  const std::string& group = task.roles().group;
  return group.empty() ? "the series" : "sequence '" + task.role_columns()[group].text(row) + "'";
}

template <class T>
StepOrder sorted_by(const Task& task, const std::string& order, const Array<T>& times,
                    std::optional<double> max_step) {
  StepOrder runs = by_group(task);
  const auto time_of = [&](std::size_t row) { return times[row]; };
  std::span<std::size_t> rest = runs.rows;
  for (const std::size_t length : std::exchange(runs.lengths, {})) {
    const auto group = rest.first(length);
    rest = rest.subspan(length);
    if (!std::ranges::is_sorted(group, {}, time_of)) std::ranges::stable_sort(group, {}, time_of);
    runs.lengths.push_back(1);
    for (std::size_t i = 1; i < length; ++i) {
      const long double jump = static_cast<long double>(times[group[i]]) - times[group[i - 1]];
      if (times[group[i]] == times[group[i - 1]]) {
        throw DataError{"{} has the step '{}' = {} twice, in rows {} and {}",
                        run_name(task, group[i]),
                        order,
                        task.role_columns()[order].text(group[i]),
                        group[i - 1],
                        group[i]};
      }
      if (max_step && jump > *max_step) runs.lengths.push_back(0);
      ++runs.lengths.back();
    }
  }
  return runs;
}

template <class T>
void require_constant(const Task& task, const StepOrder& order, const std::string& name,
                      const Array<T>& cells) {
  const Column& column = task.role_columns()[name];
  const std::size_t* run = order.rows.data();
  for (const std::size_t length : order.lengths) {
    const auto* other =
        std::find_if(run, run + length, [&](std::size_t row) { return cells[row] != cells[*run]; });
    if (other != run + length) {
      throw DataError{"{} has two values of '{}', {} and {}; expected the same at each step",
                      run_name(task, *run), name, column.text(*run), column.text(*other)};
    }
    run += length;
  }
}

}  // namespace

StepOrder order_steps(const Task& task, const std::string& order, std::optional<double> max_step) {
  if (task.rows() == 0) throw DataError{"the task has no rows"};
  const Column& times = task.role_columns()[order];
  if (times.missing_count() > 0)
    throw DataError{"column '{}' orders the steps, but has missing cells", order};
  if (times.type() == ColumnType::number) return sorted_by(task, order, times.numbers(), max_step);
  if (times.levels().size() == 0) return sorted_by(task, order, times.integers(), max_step);
  throw DataError{"column '{}' orders the steps, but holds text; expected numbers or timestamps", order};
}

Rows first_rows(const Task& task, const StepOrder& order, const Names& constant_columns) {
  for (const std::string& name : constant_columns) {
    const Column& column = task.role_columns()[name];
    if (column.type() == ColumnType::number) {
      require_constant(task, order, name, column.numbers());
    } else if (column.levels().size() == 0) {
      require_constant(task, order, name, column.integers());
    } else {
      require_constant(task, order, name, column.codes());
    }
  }
  Rows firsts(order.lengths.size());
  std::exclusive_scan(order.lengths.begin(), order.lengths.end(), firsts.begin(), std::size_t{0});
  for (std::size_t& first : firsts) first = order.rows[first];
  return firsts;
}

}  // namespace cauce
