// A task's rows as splitters see them: by class, by group, or in order of time.
#pragma once

#include <cauce/tabular/split.hpp>

#include <array>

namespace cauce {

/// `by`, or what the roles ask for if it leaves that to them.
SplitBy settled(SplitBy by, const Roles& roles);

/// In the order of the enumeration.
inline constexpr std::array split_by_names{"roles", "chance", "classes", "group", "time"};

void declare_split_by(Options& options, std::string name, SplitBy& member);

/// Throws DataError if so many folds, each of which lists its rows, would not fit in memory.
void require_room(std::size_t folds, std::size_t rows);

/// For each class in sorted order, its rows.
std::vector<Rows> rows_by_class(const Task& task);

/// The group column, with its levels sorted. Throws DataError if the task has no group.
Column groups_of(const Task& task);

/// The rows from earliest to latest. Without a time role, that is their own order.
class Timeline {
 public:
  explicit Timeline(const Task& task);

  /// The last place, at or before `place`, where the time changes.
  std::size_t cut_before(std::size_t place) const;
  /// The first such place at or after `place`.
  std::size_t cut_after(std::size_t place) const;
  /// The first place whose time is less than `gap` before that at `place`. Timestamps count in seconds.
  std::size_t reach_back(std::size_t place, double gap) const;
  /// The rows between two places.
  Rows between(std::size_t begin, std::size_t end) const {
    return {order_.begin() + begin, order_.begin() + end};
  }

 private:
  std::optional<Column> times_;
  Rows order_;
  Rows cuts_;  // Includes both ends.
};

}  // namespace cauce
