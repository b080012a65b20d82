#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/folds.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "numpy_random.hpp"
#include "role_order.hpp"

namespace cauce {
namespace {

/// For each row or group, the fold that tests it.
using Assignment = std::vector<std::size_t>;

void require_enough(std::size_t n_splits, std::size_t count, std::string_view unit) {
  if (n_splits < 2) throw OptionError{"n_splits is {}; expected at least 2", n_splits};
  if (n_splits > count) throw DataError{"{} {} cannot fill {} folds", count, unit, n_splits};
}

std::vector<Fold> folds_of(const Assignment& assignment, std::size_t n_splits) {
  std::vector<Fold> folds(n_splits);
  for (std::size_t number = 0; auto& [train, test] : folds) {
    const std::size_t tested = std::ranges::count(assignment, number);
    test.reserve(tested);
    train.reserve(assignment.size() - tested);
    for (std::size_t row = 0; row < assignment.size(); ++row)
      (assignment[row] == number ? test : train).push_back(row);
    ++number;
  }
  return folds;
}

/// Cuts the items, in order or shuffled, into runs whose sizes differ by at most one.
Assignment in_runs(std::size_t count, const KFold& options) {
  Rows order(count);
  std::iota(order.begin(), order.end(), 0);
  if (options.shuffle) NumpyRandom{options.seed}.shuffle(order);
  Assignment assignment(count);
  auto next = order.begin();
  for (std::size_t fold = 0; fold < options.n_splits; ++fold) {
    const std::size_t size = count / options.n_splits + (fold < count % options.n_splits ? 1 : 0);
    for (const auto end = next + size; next != end; ++next) assignment[*next] = fold;
  }
  return assignment;
}

/// Gives each group, largest first, to the fold that has the fewest rows so far.
Assignment evening_out(const std::vector<double>& sizes, std::size_t n_splits) {
  Rows order(sizes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t group) { return sizes[group]; });
  Assignment assignment(sizes.size());
  std::vector<double> loads(n_splits);
  for (const std::size_t group : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += sizes[group];
    assignment[group] = lightest - loads.begin();
  }
  return assignment;
}

void warn_of_small_classes(const Task& task, const std::vector<Rows>& members, std::size_t n_splits) {
  Names small;
  for (std::size_t label = 0; label < members.size(); ++label) {
    if (members[label].size() < n_splits) small.push_back(task.labels().classes.names()[label]);
  }
  if (!small.empty())
    warn(fmt::format("there are fewer rows than the {} folds for {}", n_splits, quoted_list(small)));
}

}  // namespace

std::vector<Fold> KFold::split(const Task& task) const {
  require_enough(n_splits, task.rows(), "rows");
  return folds_of(in_runs(task.rows(), *this), n_splits);
}

std::vector<Fold> StratifiedKFold::split(const Task& task) const {
  require_enough(n_splits, task.rows(), "rows");
  std::vector<Rows> members = rows_by_class(task);
  warn_of_small_classes(task, members, n_splits);
  std::ranges::sort(members, {}, [](const Rows& rows) { return rows.front(); });

  NumpyRandom random{seed};
  Assignment assignment(task.rows());
  std::size_t dealt = 0;
  for (const Rows& rows : members) {
    // Dealing like cards, on from where the last class stopped, settles how many rows each fold gets.
    Assignment hand(rows.size());
    for (std::size_t& fold : hand) fold = dealt++ % n_splits;
    std::ranges::sort(hand);
    if (shuffle) random.shuffle(hand);
    for (std::size_t i = 0; i < rows.size(); ++i) assignment[rows[i]] = hand[i];
  }
  return folds_of(assignment, n_splits);
}

std::vector<Fold> GroupKFold::split(const Task& task) const {
  const Column groups = groups_of(task);
  require_enough(n_splits, groups.levels().size(), "groups");
  const Assignment of_group = shuffle ? in_runs(groups.levels().size(), {n_splits, shuffle, seed})
                                      : evening_out(level_totals(groups), n_splits);
  Assignment assignment;
  for (const Code group : groups.codes()) assignment.push_back(of_group[group]);
  return folds_of(assignment, n_splits);
}

std::vector<Fold> TimeSeriesSplit::split(const Task& task) const {
  const std::size_t rows = task.rows();
  require_enough(n_splits, rows, "rows");
  if (test_size == 0 || max_train_size == 0)
    throw OptionError{"test_size and max_train_size must be at least 1"};
  const std::size_t tested = test_size.value_or(rows / (n_splits + 1));
  if (tested == 0 || tested > rows / n_splits || gap >= rows - n_splits * tested) {
    throw DataError{"{} rows cannot fill {} folds with a gap of {} and leave rows to train on", rows,
                    n_splits, gap};
  }

  const Timeline timeline{task};
  std::vector<Fold> folds;
  for (std::size_t start = rows - n_splits * tested; start < rows; start += tested) {
    const std::size_t test_begin = timeline.cut_before(start);
    const std::size_t test_end = timeline.cut_before(start + tested);
    const std::size_t train_end = timeline.cut_before(test_begin - std::min(gap, test_begin));
    if (train_end == 0 || test_begin == test_end) {
      throw DataError{"too many rows share a value of '{}' to fill {} folds", task.roles().time, n_splits};
    }
    const std::size_t trained = std::min(train_end, max_train_size.value_or(rows));
    folds.push_back(
        {timeline.between(train_end - trained, train_end), timeline.between(test_begin, test_end)});
  }
  return folds;
}

void InnerFolds::declare(Options& options) {
  options.add("cv", n_splits, at_least(2), "The number of inner folds");
  options.add("seed", seed, "Seeds the inner folds");
  declare_split_by(options, "split_by", by);
}

std::vector<Fold> InnerFolds::split(const Task& task) const {
  const SplitBy rule = settled(by, task.roles());
  std::size_t most = task.rows();
  if (rule == SplitBy::group) most = groups_of(task).levels().size();
  if (rule == SplitBy::time) most = task.rows() - 1;
  const std::size_t count = std::min(n_splits, most);
  if (count < 2) return {};
  switch (rule) {
    case SplitBy::classes:
      return StratifiedKFold{count, true, seed}.split(task);
    case SplitBy::group:
      return GroupKFold{count, true, seed}.split(task);
    case SplitBy::time:
      return TimeSeriesSplit{count}.split(task);
    default:
      return KFold{count, true, seed}.split(task);
  }
}

}  // namespace cauce
