#include <cauce/core/categories.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/split.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "numpy_random.hpp"
#include "role_order.hpp"

namespace cauce {
namespace {

using Counts = std::vector<std::size_t>;

std::size_t test_count(std::size_t count, double test_size, std::string_view unit) {
  const auto wanted = static_cast<std::size_t>(std::ceil(test_size * count));
  if (wanted == count) {
    throw DataError{"with {} {} and a test size of {}, nothing is left to train on", count, unit, test_size};
  }
  return wanted;
}

Fold by_chance(std::size_t count, double test_size, NumpyRandom& random, std::string_view unit) {
  const std::size_t tested = test_count(count, test_size, unit);
  const Rows order = random.permutation(count);
  return {{order.begin() + tested, order.end()}, {order.begin(), order.begin() + tested}};
}

/// Shares out `draws` in proportion to `sizes`: largest remainders first, and equal ones at random.
Counts apportion(const Counts& sizes, std::size_t draws, NumpyRandom& random) {
  const double total = std::reduce(sizes.begin(), sizes.end());
  Counts shares;
  std::map<double, std::vector<std::size_t>, std::greater<>> by_remainder;
  for (const std::size_t size : sizes) {
    const double exact = size / total * draws;
    by_remainder[exact - std::floor(exact)].push_back(shares.size());
    shares.push_back(static_cast<std::size_t>(exact));
  }
  std::size_t left = draws - std::reduce(shares.begin(), shares.end());
  for (auto& [remainder, tied] : by_remainder) {
    if (left == 0) break;
    random.shuffle(tied);
    for (std::size_t i = 0; i < tied.size() && left > 0; ++i, --left) ++shares[tied[i]];
  }
  return shares;
}

Fold by_classes(const Task& task, double test_size, NumpyRandom& random) {
  const std::size_t tested = test_count(task.rows(), test_size, "rows");
  std::vector<Rows> members = rows_by_class(task);
  Counts sizes;
  for (const Rows& rows : members) sizes.push_back(rows.size());

  const Counts trained = apportion(sizes, task.rows() - tested, random);
  std::ranges::transform(sizes, trained, sizes.begin(), std::minus{});
  apportion(sizes, tested, random);  // It takes all that is left, but scikit-learn's draws may advance here.

  Fold fold;
  Names untrained;
  for (std::size_t label = 0; label < members.size(); ++label) {
    Rows& rows = members[label];
    random.shuffle(rows);
    fold.train.insert(fold.train.end(), rows.begin(), rows.begin() + trained[label]);
    fold.test.insert(fold.test.end(), rows.begin() + trained[label], rows.end());
    if (trained[label] == 0) untrained.push_back(task.labels().classes.names()[label]);
  }
  if (!untrained.empty()) warn("the split leaves no training row for " + quoted_list(untrained));
  random.shuffle(fold.train);
  random.shuffle(fold.test);
  return fold;
}

Fold by_group(const Task& task, double test_size, NumpyRandom& random) {
  const Column groups = groups_of(task);
  std::vector<bool> is_tested(groups.levels().size());
  for (const std::size_t group : by_chance(is_tested.size(), test_size, random, "groups").test)
    is_tested[group] = true;
  Fold fold;
  for (std::size_t row = 0; const Code group : groups.codes()) {
    (is_tested[group] ? fold.test : fold.train).push_back(row++);
  }
  return fold;
}

Fold by_time(const Task& task, double test_size) {
  const Timeline timeline{task};
  const std::size_t wanted = task.rows() - test_count(task.rows(), test_size, "rows");
  const std::size_t cut =
      timeline.cut_before(wanted) > 0 ? timeline.cut_before(wanted) : timeline.cut_after(wanted);
  if (cut == task.rows())
    throw DataError{"every row has the same '{}', so time cannot split them", task.roles().time};
  return {timeline.between(0, cut), timeline.between(cut, task.rows())};
}

Fold draw_split(const Task& task, const SplitOptions& options, NumpyRandom& random) {
  validate_options("the split", options);
  if (task.rows() == 0) throw DataError{"there are no rows to split"};
  switch (settled(options.by, task.roles())) {
    case SplitBy::classes:
      return by_classes(task, options.test_size, random);
    case SplitBy::group:
      return by_group(task, options.test_size, random);
    case SplitBy::time:
      return by_time(task, options.test_size);
    default:
      return by_chance(task.rows(), options.test_size, random, "rows");
  }
}

}  // namespace

void SplitOptions::declare(Options& options) {
  options.add("test_size", test_size, above(0).below(1), "The share of test rows");
  options.add("seed", seed, "Seeds the shuffle");
  declare_split_by(options, "by", by);
}

Fold split_rows(const Task& task, const SplitOptions& options) {
  NumpyRandom random{options.seed};
  return draw_split(task, options, random);
}

TrainTest train_test_split(const Task& task, const SplitOptions& options) {
  const auto [train, test] = split_rows(task, options);
  return {task.take(train), task.take(test)};
}

TrainValidationTest train_validation_test_split(const Task& task, const ThreeWayOptions& options) {
  const auto& [validation_size, test_size, seed, by] = options;
  const double held_out = validation_size + test_size;
  if (!(validation_size > 0 && test_size > 0 && held_out < 1)) {
    throw OptionError{
        "validation_size is {} and test_size is {}; expected shares above 0, with a sum below 1",
        validation_size, test_size};
  }
  // Without the margin, 0.1 + 0.2 of 100 rows would round up to 31.
  constexpr double margin = 1 - 1e-14;
  auto [train, rest] = train_test_split(task, {held_out * margin, seed, by});
  auto [validation, test] = train_test_split(rest, {test_size / held_out * margin, seed, by});
  return {std::move(train), std::move(validation), std::move(test)};
}

template <SplitBy By>
std::vector<Fold> ShuffleSplitBy<By>::split(const Task& task) const {
  if (n_splits == 0) throw OptionError{"n_splits is 0; expected at least 1"};
  require_room(n_splits, task.rows());
  NumpyRandom random{seed};
  std::vector<Fold> folds(n_splits);
  for (Fold& fold : folds) fold = draw_split(task, {.test_size = test_size, .by = By}, random);
  return folds;
}

template struct ShuffleSplitBy<SplitBy::chance>;
template struct ShuffleSplitBy<SplitBy::classes>;
template struct ShuffleSplitBy<SplitBy::group>;

Task with_repeating_id_as_group(const Task& task) {
  Roles roles = task.roles();
  const auto repeating = std::ranges::find_if(roles.ids, [&](const std::string& id) {
    const Column& values = task.role_columns()[id];
    return categorize(values).levels().size() < values.size() - values.missing_count();
  });
  if (!roles.group.empty() || repeating == roles.ids.end()) return task;
  roles.group = *repeating;
  return Task{task.table(), roles}.with_declarations(task.declarations());
}

}  // namespace cauce
