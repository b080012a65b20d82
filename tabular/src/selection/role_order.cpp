#include "role_order.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <numeric>

namespace cauce {

void require_room(std::size_t folds, std::size_t rows) {
  constexpr std::size_t usual_folds = 100;
  constexpr std::size_t most_positions = 1 << 28;
  if (folds <= usual_folds || rows <= most_positions / folds) return;
  throw DataError{"{} folds of {} rows are too many; beyond {} folds, their product is limited to {}", folds,
                  rows, usual_folds, most_positions};
}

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
  if (!name.empty()) times_ = task.role_columns()[name];
  if (!times_) {
    arrange(Rows{order_});
  } else if (times_->type() == ColumnType::number) {
    arrange(times_->numbers());
  } else if (times_->type() == ColumnType::integer || times_->type() == ColumnType::timestamp) {
    arrange(times_->integers());
  } else {
    throw DataError{"the time column '{}' holds text; expected timestamps or numbers", name};
  }
  cuts_.push_back(order_.size());
}

std::size_t Timeline::cut_before(std::size_t place) const {
  return *(std::ranges::upper_bound(cuts_, place) - 1);
}

std::size_t Timeline::cut_after(std::size_t place) const { return *std::ranges::lower_bound(cuts_, place); }

std::size_t Timeline::reach_back(std::size_t place, double gap) const {
  if (!times_) throw DataError{"a time_gap needs a task with a time role"};
  const auto first_within = [&](const auto& times, double span) -> std::size_t {
    // A long double holds the difference of any two 64-bit integers.
    const long double end = times[order_[place]];
    const auto is_far = [&](std::size_t row) { return end - times[row] >= span; };
    return std::ranges::partition_point(order_, is_far) - order_.begin();
  };
  if (times_->type() == ColumnType::number) return first_within(times_->numbers(), gap);
  return first_within(times_->integers(), times_->type() == ColumnType::timestamp ? gap * 1e6 : gap);
}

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
