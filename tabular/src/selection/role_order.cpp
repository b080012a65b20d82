#include "role_order.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <numeric>

namespace cauce {

std::vector<Rows> rows_by_class(const Task& task) {
  const auto& [classes, codes] = task.labels();
  std::vector<Rows> members(classes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) members[codes[row]].push_back(row);
  return members;
}

Column groups_of(const Task& task) {
  if (task.roles().group.empty()) throw DataError{"a split by group needs a task with a group role"};
  return categorize(task.role_columns()[task.roles().group]);
}

Timeline::Timeline(const Task& task) : order_(task.rows()), cuts_{0} {
  std::iota(order_.begin(), order_.end(), 0);
  const auto arrange = [this](const auto& times) {
    std::ranges::stable_sort(order_, {}, [&](std::size_t row) { return times[row]; });
    for (std::size_t place = 1; place < order_.size(); ++place) {
      if (times[order_[place - 1]] != times[order_[place]]) cuts_.push_back(place);
    }
  };
  const std::string& name = task.roles().time;
  if (name.empty()) {
    arrange(Rows{order_});
  } else if (const Column& times = task.role_columns()[name]; times.type() == ColumnType::number) {
    arrange(times.numbers());
  } else if (times.type() == ColumnType::integer || times.type() == ColumnType::timestamp) {
    arrange(times.integers());
  } else {
    throw DataError{"the time column '{}' holds text; expected timestamps or numbers", name};
  }
  cuts_.push_back(order_.size());
}

std::size_t Timeline::cut_before(std::size_t place) const {
  return *(std::ranges::upper_bound(cuts_, place) - 1);
}

std::size_t Timeline::cut_after(std::size_t place) const { return *std::ranges::lower_bound(cuts_, place); }

SplitBy settled(SplitBy by, const Roles& roles) {
  if (by != SplitBy::roles) return by;
  if (!roles.group.empty() && !roles.time.empty()) {
    throw OptionError{
        "the task has both a group, '{}', and a time, '{}'; say which one the split goes by, in the option "
        "by, split_by or validation_by",
        roles.group, roles.time};
  }
  if (!roles.group.empty()) return SplitBy::group;
  if (!roles.time.empty()) return SplitBy::time;
  return roles.problem == Problem::classification ? SplitBy::classes : SplitBy::chance;
}

void declare_split_by(Options& options, std::string name, SplitBy& member) {
  options.add(std::move(name), member, {"roles", "chance", "classes", "group", "time"},
              "What a split respects");
}

}  // namespace cauce
