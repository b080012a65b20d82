/// A metric with its name and direction, for cross-validation and search.
///
///     const Scorer loss = "log_loss";
///     const Scorer misses{"misses", Better::lower, [](const Outcomes& o) { return count_misses(o); }};
///     const double value = loss(outcomes_of(model, test));
#pragma once

#include <cauce/core/model.hpp>

namespace cauce {

/// What an estimator gave for some rows, beside the truth.
struct Outcomes {
  Array<double> outputs = {};  ///< A regressor's numbers, or the probabilities, label after label.
  Array<double> targets = {};  ///< For a regressor, the true values.

  Dictionary labels = {};        ///< For a classifier, its classes and any others that the rows have.
  Array<Code> truth = {};        ///< Each row's true label.
  Array<Code> predicted = {};    ///< Each row's predicted label.
  Code positive = missing_code;  ///< The task's positive label, if it has one.

  Array<double> weights = {};  ///< Empty if each row counts once.
  Array<Code> groups = {};     ///< Equal for the rows of one group; empty if the task has none.

  /// Whether a classifier or a regressor gave them.
  Kind kind() const { return labels.size() > 0 ? Kind::classifier : Kind::regressor; }
  /// The number of rows.
  std::size_t rows() const { return kind() == Kind::classifier ? truth.size() : targets.size(); }
  /// How much a row counts.
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  /// Each row's probability of this label.
  Array<double> probabilities(Code label) const { return outputs.slice(label * rows(), rows()); }
  /// Those of the rows at these positions.
  Outcomes take(std::span<const std::size_t> positions) const;
};

/// What the fitted estimator gives for the task's rows. A label that it never saw has probability 0.
Outcomes outcomes_of(const Model& model, const Task& task);

/// Which way a metric improves.
enum class Better { higher, lower };

/// A metric. A loss is never negated: the scorer knows that lower is better.
class Scorer {
 public:
  /// Computes the metric. It may be called from several threads at once.
  using Function = std::function<double(const Outcomes&)>;

  /// The built-in metric of this name. Throws OptionError, suggesting the nearest, if there is none.
  Scorer(std::string_view name);
  Scorer(const char* name) : Scorer{std::string_view{name}} {}
  Scorer(const std::string& name) : Scorer{std::string_view{name}} {}
  /// A metric of your own.
  Scorer(std::string name, Better better, Function function)
      : name_{std::move(name)}, better_{better}, function_{std::move(function)} {}

  /// The names of the built-in metrics.
  static Names names();
  /// What a search goes by unless told: log_loss for a classifier, and rmse for a regressor.
  static Scorer main_for(Kind kind) { return kind == Kind::classifier ? "log_loss" : "rmse"; }
  /// The usual metrics for an estimator of this kind on a task with these roles.
  static std::vector<Scorer> usual_for(Kind kind, const Roles& roles);

  /// Its name.
  const std::string& name() const { return name_; }
  /// Its direction.
  Better better() const { return better_; }
  /// Whether its value depends on which label is the positive one.
  bool depends_on_positive() const { return depends_on_positive_; }
  /// By how much `score` is better than `other`; negative if it is worse.
  double lead(double score, double other) const {
    return better_ == Better::higher ? score - other : other - score;
  }

  /// Throws OptionError unless it can score an estimator of this kind on a task with these roles.
  void require_suits(Kind kind, const Roles& roles) const { require_suits(kind, !roles.positive.empty()); }
  /// Its value.
  double operator()(const Outcomes& outcomes) const;

 private:
  void require_suits(Kind kind, bool has_positive) const;

  std::string name_;
  Better better_ = Better::higher;
  Function function_;
  std::optional<Kind> only_for_;
  bool needs_positive_ = false;
  bool depends_on_positive_ = false;
};

}  // namespace cauce
