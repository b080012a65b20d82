/// Any unfitted step, whatever its type.
///
///     const Step step = LogisticRegression{};
///     const Model model = step.with("C", 0.1).fit(train);
#pragma once

#include <cauce/core/column_selector.hpp>
#include <cauce/core/contract.hpp>

namespace cauce {

/// A fitted transformer, and the training task with its features transformed.
template <class M = Model>
struct FitOutput {
  M fitted;
  Task output;
};

/// What several estimators, fitted on one task, give for one table.
struct SharedOutputs {
  Signature signature;                 ///< What each would have, once fitted.
  std::vector<Array<double>> outputs;  ///< For each estimator, as `Model::outputs` gives them.
};

/// Holds a copy of any struct that keeps the contract. Immutable, and cheap to copy.
class Step {
 public:
  template <StepType S>
  Step(S step) : step_{std::make_shared<detail::StepHolder<S>>(std::move(step))} {}

  /// The step's name, such as "StandardScaler".
  std::string_view name() const { return step_->name(); }
  /// Its kind, and the input it can take.
  Traits traits() const { return step_->traits(); }
  /// Which of the columns it would read.
  Names inputs(const Table& features) const { return step_->inputs(features).value_or(features.names()); }

  /// Its options and those of its parts, by path.
  std::vector<Setting> options() const;
  /// A copy with the option at `path` changed. Throws OptionError for an unknown path or a value not allowed.
  Step with(std::string_view path, const Value& value) const;
  /// Throws OptionError if an option is out of range, here or in a part. Fitting does this first.
  void validate() const;

  /// Learns from the task's rows.
  Model fit(const Task& task) const;
  /// Fits a transformer and gives its training output, which the next step should learn from.
  FitOutput<> fit_transform(const Task& task) const;

  /// Whether the step has a `predict_each`, with which a search shares work between candidates.
  bool shares_work() const { return step_->shares_work(); }
  /// What each of `steps` would give for `table` once fitted on `task`. They must share work, and differ only
  /// in their nested options. Calls with the same task may share a `memo`.
  static SharedOutputs predict_each(std::span<const Step> steps, const Task& task, const Table& table,
                                    Memo& memo);

  /// The step, its options and its parts as JSON.
  std::string to_json() const;
  /// The step that `json` describes. Options left out keep their defaults.
  static Step from_json(std::string_view json, const Registry& registry);

  /// A copy, after `change` has edited its table of options.
  Step edited(const std::function<void(Options&)>& change) const;

 private:
  std::shared_ptr<const detail::AnyStep> step_;
};

/// A step inside another, with its name and the columns it gets.
struct Part {
  /// A part that is named after its step, in lower case.
  template <StepType S>
  Part(S any_step) : step{std::move(any_step)} {}
  Part(Step any_step) : step{std::move(any_step)} {}
  /// A named part. The name must not contain a full stop.
  Part(std::string part_name, Step any_step) : name{std::move(part_name)}, step{std::move(any_step)} {}
  /// A named part that gets only some columns.
  Part(std::string part_name, ColumnSelector selector, Step any_step)
      : name{std::move(part_name)}, columns{std::move(selector)}, step{std::move(any_step)} {}

  /// Which of its columns its step would read.
  Names inputs(const Table& features) const { return step.inputs(features.select(columns.pick(features))); }
  /// The task with only this part's columns as features.
  Task select(const Task& task) const;

  std::string name;
  ColumnSelector columns = all_columns;
  Step step;
};

/// `parts`, with a distinct name for each that has none.
std::vector<Part> with_names(std::vector<Part> parts);

}  // namespace cauce

/// Put first in a step's struct: gives it its `name`, `fit` and `fit_transform`. It is a macro because a base
/// class would make designated initialisers warn.
#define CAUCE_STEP(Type)                                                                     \
  template <class Self = Type> /* NOLINT(bugprone-macro-parentheses) */                      \
  ::cauce::Fitted<Self> fit(const ::cauce::Task& task) const {                               \
    return ::cauce::Fitted<Self>{::cauce::Step(Self(*this)).fit(task)};                      \
  }                                                                                          \
  template <class Self = Type> /* NOLINT(bugprone-macro-parentheses) */                      \
  auto fit_transform(const ::cauce::Task& task) const {                                      \
    auto [fitted, output] = ::cauce::Step(Self(*this)).fit_transform(task);                  \
    return ::cauce::FitOutput<::cauce::Fitted<Self>>{::cauce::Fitted<Self>{fitted}, output}; \
  }                                                                                          \
  static constexpr std::string_view name = #Type
