#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/running_evaluation.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "metrics/evaluation_parts.hpp"

namespace cauce {
namespace {

/// Rows of a true label and something that the model gave, in which equal rows are one, with their weight.
class Tally {
 public:
  void add(const Column& more_truth, const Column& more_given, Weights more_weights) {
    truth = weights.empty() ? more_truth : concat(truth, more_truth);
    given = weights.empty() ? more_given : concat(given, more_given);
    weights.insert(weights.end(), more_weights.begin(), more_weights.end());
    weights.resize(truth.size(), 1);
    merge_equal_rows();
  }

  Column truth;
  Column given;
  std::vector<double> weights;

 private:
  void merge_equal_rows() {
    const Array<Code> true_codes = categorize(truth).codes();
    const Array<Code> given_codes = categorize(given).codes();
    std::unordered_map<std::int64_t, std::size_t> positions;
    Rows firsts;
    std::vector<double> totals;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const auto [entry, is_new] =
          positions.try_emplace(std::int64_t{true_codes[row]} << 32 | given_codes[row], firsts.size());
      if (is_new) firsts.push_back(row);
      totals.resize(firsts.size());
      totals[entry->second] += weights[row];
    }
    truth = truth.take(firsts);
    given = given.take(firsts);
    weights = std::move(totals);
  }
};

/// The weight of the positive and of the other rows at each probability. When there are too many, the
/// probabilities are rounded, and most finely near 0 and 1.
class Ranking {
 public:
  void add(const Task& task, const std::string& positive, std::span<const double> probabilities) {
    const Labels& labels = task.labels();
    const Code positive_code = labels.classes.names().find(positive);
    const std::size_t sorted = levels_.size();
    for (std::size_t row = 0; row < task.rows(); ++row) {
      Level& level = levels_.emplace_back(Level{probabilities[row]});
      level.weights[labels.codes[row] == positive_code] = task.weights().empty() ? 1 : task.weights()[row];
    }
    std::ranges::sort(std::span{levels_}.subspan(sorted), {}, &Level::probability);
    std::ranges::inplace_merge(levels_, levels_.begin() + sorted, {}, &Level::probability);
    for (round_and_merge(); levels_.size() > most_levels; round_and_merge()) kept_bits_ <<= 1;
  }

  /// The area under the ROC curve; none unless there are rows of both kinds.
  std::optional<double> area() const {
    std::vector<std::int64_t> kinds;
    std::vector<double> probabilities;
    std::vector<double> weights;
    for (const Level& level : levels_) {
      for (const int kind : {0, 1}) {
        if (level.weights[kind] == 0) continue;
        kinds.push_back(kind);
        probabilities.push_back(level.probability);
        weights.push_back(level.weights[kind]);
      }
    }
    if (std::ranges::adjacent_find(kinds, std::not_equal_to{}) == kinds.end()) return std::nullopt;
    return roc_auc(Column::of_integers(kinds), Column::of_numbers(probabilities), "1", weights);
  }

 private:
  struct Level {
    double probability;
    double weights[2] = {};
  };
  static constexpr std::size_t most_levels = 1 << 16;

  void round_and_merge() {
    const auto cut = [&](double share) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(share) & kept_bits_);
    };
    std::size_t count = 0;
    for (Level level : levels_) {
      level.probability = level.probability < 0.5 ? cut(level.probability) : 1 - cut(1 - level.probability);
      if (count == 0 || levels_[count - 1].probability != level.probability) {
        levels_[count++] = level;
      } else {
        for (const int kind : {0, 1}) levels_[count - 1].weights[kind] += level.weights[kind];
      }
    }
    levels_.resize(count);
  }

  std::vector<Level> levels_;
  std::uint64_t kept_bits_ = UINT64_MAX;
};

/// The weighted mean of some values and their squared distances from it, by West's update.
struct Spread {
  void add(long double value, long double weight) {
    if (weight == 0) return;
    const long double step = value - mean;
    total_weight += weight;
    mean += step * (weight / total_weight);
    squares += weight * step * (value - mean);
  }

  long double total_weight = 0;
  long double mean = 0;
  long double squares = 0;
};

}  // namespace

struct RunningEvaluation::State {
  void add_classes(const Task& task, const Array<double>& outputs, long double weight) {
    const std::string& positive = model.signature().roles.positive;
    if (const Code code = model.classes().names().find(positive); code != missing_code)
      ranking.add(task, positive, outputs.slice(code * task.rows(), task.rows()));
    decisions.add(task.target(), model.decide(outputs), task.weights());
    if (weight > 0)
      log_losses += weight * log_loss(task.target(), model.probabilities(outputs), task.weights());
  }

  void add_quantities(const Task& task, const Column& predicted, long double weight) {
    if (weight == 0) return;
    const long double error = rmse(task.target(), predicted, task.weights());
    squared_errors += weight * error * error;
    absolute_errors += weight * mae(task.target(), predicted, task.weights());
    for (std::size_t row = 0; const double value : task.target().numbers())
      targets.add(value, task.weights().empty() ? 1 : task.weights()[row++]);
  }

  Evaluation of_classes() const {
    const auto& [truth, predicted, weights] = decisions;
    Evaluation result{rows,
                      {{"accuracy", accuracy(truth, predicted, weights)},
                       {"balanced_accuracy", balanced_accuracy(truth, predicted, weights)},
                       {"log_loss", static_cast<double>(log_losses / total_weight)}}};
    if (const std::optional<double> area = ranking.area()) {
      result.scores.push_back({"roc_auc", *area});
      result.positive = model.signature().roles.positive;
    }
    const Dictionary labels = recode(categorize(truth), model.classes().names()).levels();
    warn_of_unseen(labels, model, model.signature().roles.target);
    if (labels.size() <= ConfusionMatrix::max_labels)
      result.confusion = confusion_matrix(truth, predicted, weights);
    return result;
  }

  Evaluation of_quantities() const {
    const double explained = targets.squares > 0 ? 1 - squared_errors / targets.squares : squared_errors == 0;
    return {rows,
            {{"rmse", static_cast<double>(std::sqrt(squared_errors / total_weight))},
             {"mae", static_cast<double>(absolute_errors / total_weight)},
             {"r2", explained}}};
  }

  Model model;
  std::size_t rows = 0;
  long double total_weight = 0;
  Tally decisions = {};
  Ranking ranking = {};
  long double log_losses = 0;
  long double squared_errors = 0;
  long double absolute_errors = 0;
  Spread targets = {};
};

RunningEvaluation::RunningEvaluation(const Model& model) : state_{std::make_unique<State>(State{model})} {
  if (model.kind() == Kind::transformer)
    throw OptionError{"the model is a transformer, so there is nothing to score"};
}

RunningEvaluation::~RunningEvaluation() = default;

void RunningEvaluation::add(const Table& table) {
  const Model& model = state_->model;
  const Task task = task_to_score(model, table);
  const Array<double> outputs = model.outputs(table);
  const Weights weights = task.weights();
  const long double weight =
      weights.empty() ? task.rows() : std::accumulate(weights.begin(), weights.end(), 0.0L);
  if (model.kind() == Kind::classifier) {
    state_->add_classes(task, outputs, weight);
  } else {
    state_->add_quantities(task, model.decide(outputs), weight);
  }
  state_->rows += task.rows();
  state_->total_weight += weight;
}

Evaluation RunningEvaluation::result() const {
  if (state_->total_weight == 0) throw DataError{"there are no rows to score, or their weights are all 0"};
  return state_->model.kind() == Kind::classifier ? state_->of_classes() : state_->of_quantities();
}

}  // namespace cauce
