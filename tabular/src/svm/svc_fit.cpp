// Fits an SVC: one problem for each pair of classes, and more on held-out folds to calibrate it.
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/svm.hpp>

#include "kernels/sigmoid.hpp"
#include "svm/calibration_folds.hpp"

namespace cauce {
namespace {

constexpr std::size_t most_classes = 500;

/// The class of each row and, if the task has groups, its group.
std::vector<Column> labels_and_groups(const Task& task) {
  std::vector columns{Column::of_codes(task.labels().codes, task.labels().classes.names())};
  if (!task.roles().group.empty()) columns.push_back(categorize(task.role_columns()[task.roles().group]));
  return columns;
}

class PairFitter {
 public:
  PairFitter(const SVC& options, const Task& task, const std::vector<Column>& labels)
      : options_{options},
        set_{task, labels, {options.kernel, options.gamma, options.coef0, options.degree}},
        labels_{gather(labels[0].codes(), set_.distinct.firsts)},
        weights_{set_.distinct.totals(row_weights(task, options.class_weight))},
        members_(labels[0].levels().size()),
        pairs_{class_pairs(members_.size())},
        problem_count_{pairs_.size()} {
    for (Index row = 0; row < set_.size(); ++row) members_[labels_[row]].push_back(row);
    if (!options.probability) return;
    const auto groups = labels.size() > 1 ? gather(labels[1].codes(), set_.distinct.firsts) : Array<Code>{};
    folds_.emplace(members_, set_.copies, groups, options.seed);
    for (const ClassPair pair : pairs_) problem_count_ += folds_->needed(pair);
  }

  SVC::Learned fit() const {
    std::vector<Solution> solutions(pairs_.size());
    std::vector<double> sigmoids(folds_ ? 2 * pairs_.size() : 0);
    parallel_for(pairs_.size(), [&](std::size_t pair) {
      const std::size_t fold_count = folds_ ? folds_->needed(pairs_[pair]) : 0;
      std::vector<std::vector<ScoredRow>> held_out(fold_count);
      parallel_for(1 + fold_count, [&](std::size_t job) {
        if (job == 0) {
          solutions[pair] = solve_pair(pairs_[pair], {});
        } else {
          held_out[job - 1] = scored_rows(pairs_[pair], solve_pair(pairs_[pair], job - 1), job - 1);
        }
      });
      if (!folds_) return;
      if (held_out.empty()) held_out.push_back(scored_rows(pairs_[pair], solutions[pair], {}));
      const Sigmoid sigmoid = rising_sigmoid(held_out);
      sigmoids[2 * pair] = sigmoid.slope;
      sigmoids[2 * pair + 1] = sigmoid.intercept;
    });
    warn_unless_converged(SVC::name, solutions);
    return {collect_support(set_, labels_, members_.size(), solutions), std::move(sigmoids)};
  }

 private:
  using Fold = std::optional<std::size_t>;

  Indices rows_of(ClassPair pair) const {
    Indices rows(members_[pair.first].size() + members_[pair.second].size());
    std::ranges::merge(members_[pair.first], members_[pair.second], rows.begin());
    return rows;
  }

  bool is_second(Index row, ClassPair pair) const { return std::cmp_equal(labels_[row], pair.second); }

  Solution solve_pair(ClassPair pair, Fold without) const {
    DualProblem problem;
    for (const Index row : rows_of(pair)) {
      const double bound =
          factor_bound(options_.C, weights_[row]) * (without ? 1 - folds_->held_share(row, *without) : 1);
      if (bound == 0) continue;
      is_second(row, pair) ? problem.add(row, 1, 0, bound) : problem.add(row, -1, -bound, 0);
    }
    return solve(set_.points, options_.kernel, problem,
                 {options_.tol, options_.max_iter, options_.cache_size * 1e6,
                  std::min(thread_count(), problem_count_)});
  }

  /// The decision values of the pair's rows in a fold, or of all of them.
  std::vector<ScoredRow> scored_rows(ClassPair pair, const Solution& solution, Fold fold) const {
    const auto share = [&](Index row) { return fold ? folds_->held_share(row, *fold) : 1; };
    Indices rows = rows_of(pair);
    std::erase_if(rows, [&](Index row) { return share(row) == 0; });
    const std::vector<double> values = decision_values(set_.points, solution, rows);
    std::vector<ScoredRow> scored(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      scored[i] = {values[i], is_second(rows[i], pair), weights_[rows[i]] * share(rows[i])};
    return scored;
  }

  /// If the held-out rows went against their margins, the margins say nothing, and only the classes' shares
  /// remain.
  static Sigmoid rising_sigmoid(const std::vector<std::vector<ScoredRow>>& folds) {
    std::vector<ScoredRow> rows;
    for (const auto& fold : folds) rows.insert(rows.end(), fold.begin(), fold.end());
    if (const Sigmoid sigmoid = fit_sigmoid(rows); sigmoid.slope >= 0) return sigmoid;
    for (ScoredRow& row : rows) row.score = 0;
    return fit_sigmoid(rows);
  }

  const SVC& options_;
  TrainingSet set_;
  Array<Code> labels_;
  std::vector<double> weights_;
  std::vector<Indices> members_;
  std::vector<ClassPair> pairs_;
  std::size_t problem_count_;
  std::optional<CalibrationFolds> folds_;
};

}  // namespace

void SVC::declare(Options& options) {
  declare_svm_options(*this, options);
  options.add("probability", probability,
              "Calibrate the probabilities on held-out folds, and predict by them");
  declare_class_weight(options, class_weight);
  options.add("seed", seed, "Deals the rows into calibration folds");
}

SVC::Learned SVC::learn(const Task& task) const {
  if (const std::size_t classes = task.labels().classes.size(); classes > most_classes) {
    throw DataError{"the target '{}' has {} classes; SVC fits a machine for each pair, and takes at most {}",
                    task.roles().target, classes, most_classes};
  }
  return PairFitter{*this, task, labels_and_groups(task)}.fit();
}

}  // namespace cauce
