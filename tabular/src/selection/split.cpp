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

Fold by_chance(std::size_t count, const SplitOptions& options, std::string_view unit) {
  const std::size_t tested = test_count(count, options.test_size, unit);
  const Rows order = NumpyRandom{options.seed}.permutation(count);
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

Fold by_classes(const Task& task, const SplitOptions& options) {
  const std::size_t tested = test_count(task.rows(), options.test_size, "rows");
  std::vector<Rows> members = rows_by_class(task);
  Counts sizes;
  for (const Rows& rows : members) sizes.push_back(rows.size());

  NumpyRandom random{options.seed};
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

Fold by_group(const Task& task, const SplitOptions& options) {
  const Column groups = groups_of(task);
  std::vector<bool> is_tested(groups.levels().size());
  for (const std::size_t group : by_chance(is_tested.size(), options, "groups").test) is_tested[group] = true;
  Fold fold;
  for (std::size_t row = 0; const Code group : groups.codes()) {
    (is_tested[group] ? fold.test : fold.train).push_back(row++);
  }
  return fold;
}

Fold by_time(const Task& task, const SplitOptions& options) {
  const Timeline timeline{task};
  const std::size_t wanted = task.rows() - test_count(task.rows(), options.test_size, "rows");
  const std::size_t cut =
      timeline.cut_before(wanted) > 0 ? timeline.cut_before(wanted) : timeline.cut_after(wanted);
  if (cut == task.rows())
    throw DataError{"every row has the same '{}', so time cannot split them", task.roles().time};
  return {timeline.between(0, cut), timeline.between(cut, task.rows())};
}

}  // namespace

void SplitOptions::declare(Options& options) {
  options.add("test_size", test_size, above(0).below(1), "The share of test rows");
  options.add("seed", seed, "Seeds the shuffle");
  declare_split_by(options, "by", by);
}

Fold split_rows(const Task& task, const SplitOptions& options) {
  validate_options("train_test_split", options);
  if (task.rows() == 0) throw DataError{"there are no rows to split"};
  switch (settled(options.by, task.roles())) {
    case SplitBy::classes:
      return by_classes(task, options);
    case SplitBy::group:
      return by_group(task, options);
    case SplitBy::time:
      return by_time(task, options);
    default:
      return by_chance(task.rows(), options, "rows");
  }
}

TrainTest train_test_split(const Task& task, const SplitOptions& options) {
  const auto [train, test] = split_rows(task, options);
  return {task.take(train), task.take(test)};
}

}  // namespace cauce
