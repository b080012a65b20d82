#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/tabular/folds.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "balance_classes.hpp"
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
  require_room(n_splits, assignment.size());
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

std::vector<Fold> folds_of(const Column& groups, const Assignment& of_group, std::size_t n_splits) {
  Assignment assignment;
  assignment.reserve(groups.size());
  for (const Code group : groups.codes()) assignment.push_back(of_group[group]);
  return folds_of(assignment, n_splits);
}

/// Shuffles, or leaves things in order.
class Dealer {
 public:
  Dealer(bool shuffles, Seed seed) : shuffles_{shuffles}, random_{seed} {}

  void shuffle(std::span<std::size_t> items) {
    if (shuffles_) random_.shuffle(items);
  }

  Rows order(std::size_t count) {
    Rows positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    shuffle(positions);
    return positions;
  }

 private:
  bool shuffles_;
  NumpyRandom random_;
};

/// Cuts the ordered items into runs whose sizes differ by at most one.
Assignment in_runs(const Rows& order, std::size_t n_splits) {
  const std::size_t count = order.size();
  Assignment assignment(count);
  auto next = order.begin();
  for (std::size_t fold = 0; fold < n_splits; ++fold) {
    const std::size_t size = count / n_splits + (fold < count % n_splits ? 1 : 0);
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

std::vector<Fold> plain_folds(const Task& task, std::size_t n_splits, Dealer& dealer) {
  require_enough(n_splits, task.rows(), "rows");
  return folds_of(in_runs(dealer.order(task.rows()), n_splits), n_splits);
}

std::vector<Fold> stratified_folds(const Task& task, std::size_t n_splits, Dealer& dealer) {
  require_enough(n_splits, task.rows(), "rows");
  std::vector<Rows> members = rows_by_class(task);
  warn_of_small_classes(task, members, n_splits);
  std::ranges::sort(members, {}, [](const Rows& rows) { return rows.front(); });

  Assignment assignment(task.rows());
  std::size_t dealt = 0;
  for (const Rows& rows : members) {
    // Dealing like cards, on from where the last class stopped, settles how many rows each fold gets.
    Assignment hand(rows.size());
    for (std::size_t& fold : hand) fold = dealt++ % n_splits;
    std::ranges::sort(hand);
    dealer.shuffle(hand);
    for (std::size_t i = 0; i < rows.size(); ++i) assignment[rows[i]] = hand[i];
  }
  return folds_of(assignment, n_splits);
}

template <class Repeated>
std::vector<Fold> repeated(const Repeated& options, const Task& task, decltype(plain_folds) split_once) {
  if (options.n_repeats == 0) throw OptionError{"n_repeats is 0; expected at least 1"};
  require_enough(options.n_splits, task.rows(), "rows");
  require_room(std::min<std::size_t>(options.n_repeats, 1 << 30) * options.n_splits, task.rows());
  Dealer dealer{true, options.seed};
  std::vector<Fold> folds;
  for (std::size_t repeat = 0; repeat < options.n_repeats; ++repeat)
    std::ranges::move(split_once(task, options.n_splits, dealer), std::back_inserter(folds));
  return folds;
}

}  // namespace

std::vector<Fold> KFold::split(const Task& task) const {
  Dealer dealer{shuffle, seed};
  return plain_folds(task, n_splits, dealer);
}

std::vector<Fold> StratifiedKFold::split(const Task& task) const {
  Dealer dealer{shuffle, seed};
  return stratified_folds(task, n_splits, dealer);
}

std::vector<Fold> GroupKFold::split(const Task& task) const {
  const Column groups = groups_of(task);
  require_enough(n_splits, groups.levels().size(), "groups");
  const Assignment of_group = shuffle ? in_runs(Dealer{shuffle, seed}.order(groups.levels().size()), n_splits)
                                      : evening_out(level_totals(groups), n_splits);
  return folds_of(groups, of_group, n_splits);
}

std::vector<Fold> StratifiedGroupKFold::split(const Task& task) const {
  const Column groups = groups_of(task);
  require_enough(n_splits, groups.levels().size(), "groups");
  warn_of_small_classes(task, rows_by_class(task), n_splits);
  const Rows order = Dealer{shuffle, seed}.order(groups.levels().size());
  return folds_of(groups, balance_classes(groups.codes(), task.labels(), order, n_splits), n_splits);
}

std::vector<Fold> RepeatedKFold::split(const Task& task) const { return repeated(*this, task, plain_folds); }

std::vector<Fold> RepeatedStratifiedKFold::split(const Task& task) const {
  return repeated(*this, task, stratified_folds);
}

std::vector<Fold> LeaveOneOut::split(const Task& task) {
  return KFold{std::max<std::size_t>(task.rows(), 2)}.split(task);
}

std::vector<Fold> LeaveOneGroupOut::split(const Task& task) {
  const Column groups = groups_of(task);
  const std::size_t count = groups.levels().size();
  require_enough(2, count, "groups");
  return folds_of({groups.codes().begin(), groups.codes().end()}, count);
}

std::vector<Fold> PredefinedSplit::split(const Task& task) const {
  if (test_fold.size() != task.rows())
    throw DataError{"test_fold has {} items; the task has {} rows", test_fold.size(), task.rows()};
  std::vector<std::int64_t> numbers(test_fold.begin(), test_fold.end());
  if (const auto low = std::ranges::min_element(numbers); low != numbers.end() && *low < -1)
    throw OptionError{"test_fold has {}; expected a fold's number, or -1", *low};
  std::ranges::replace(numbers, -1, missing_integer);
  const Column folds = categorize(Column::of_integers(std::move(numbers)));
  return folds_of({folds.codes().begin(), folds.codes().end()}, folds.levels().size());
}

std::vector<Fold> TimeSeriesSplit::split(const Task& task) const {
  const std::size_t rows = task.rows();
  require_enough(n_splits, rows, "rows");
  if (test_size == 0 || max_train_size == 0)
    throw OptionError{"test_size and max_train_size must be at least 1"};
  if (!(time_gap >= 0)) throw OptionError{"time_gap is {}; expected 0 or more", time_gap};
  require_room(n_splits, rows);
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
    std::size_t train_end = timeline.cut_before(test_begin - std::min(gap, test_begin));
    if (train_end == 0 || test_begin == test_end) {
      throw DataError{"too many rows share a value of '{}' to fill {} folds", task.roles().time, n_splits};
    }
    if (time_gap > 0) train_end = std::min(train_end, timeline.reach_back(test_begin, time_gap));
    if (train_end == 0)
      throw DataError{"a time_gap of {} leaves the first fold no rows to train on", time_gap};
    const std::size_t earliest = train_end - std::min(train_end, max_train_size.value_or(rows));
    const std::size_t train_begin =
        std::min(timeline.cut_after(earliest), timeline.cut_before(train_end - 1));
    folds.push_back({timeline.between(train_begin, train_end), timeline.between(test_begin, test_end)});
  }
  return folds;
}

std::vector<Fold> RoleFolds::split(const Task& task) const {
  switch (settled(by, task.roles())) {
    case SplitBy::classes:
      return StratifiedKFold{n_splits, shuffle, seed}.split(task);
    case SplitBy::group:
      return GroupKFold{n_splits, shuffle, seed}.split(task);
    case SplitBy::time:
      return TimeSeriesSplit{n_splits}.split(task);
    default:
      return KFold{n_splits, shuffle, seed}.split(task);
  }
}

std::vector<Fold> Splitter::split(const Task& task) const {
  std::vector<Fold> folds = split_(task);
  if (folds.empty()) throw DataError{"the splitter gave no folds"};
  Rows last_trained_in(task.rows());
  for (std::size_t number = 1; const auto& [train, test] : folds) {
    if (train.empty() || test.empty())
      throw DataError{"fold {} has no {} rows", number, train.empty() ? "training" : "test"};
    if (const std::size_t row = std::max(std::ranges::max(train), std::ranges::max(test)); row >= task.rows())
      throw DataError{"fold {} has the row index {}; the task has {} rows", number, row, task.rows()};
    for (const std::size_t row : train) last_trained_in[row] = number;
    for (const std::size_t row : test) {
      if (last_trained_in[row] == number)
        throw DataError{"fold {} both trains on and tests row index {}", number, row};
    }
    ++number;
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
  return RoleFolds{count, true, seed, rule}.split(task);
}

}  // namespace cauce
