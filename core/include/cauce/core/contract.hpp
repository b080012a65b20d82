/// What a struct must have to be a step. docs/contract.md has a whole example.
///
///     struct Center {
///       CAUCE_STEP(Center);
///       struct Learned { /* transform or predict, save, load */ };
///       static Traits traits() { return {}; }
///       void declare(Options& options);
///       Learned learn(const Task& task) const;
///     };
#pragma once

#include <cauce/core/archive.hpp>
#include <cauce/core/model.hpp>

#include <concepts>

namespace cauce {

class Memo;
class RowPlan;

/// `Table transform(const Table&) const`, which keeps the number and order of the rows. It is also called
/// with no rows, to find the output schema.
template <class L>
concept Transforms = requires(const L& learned, const Table& table) {
  { learned.transform(table) } -> std::same_as<Table>;
};

/// `Array<double> predict(const Table&) const`, laid out as Model::outputs describes.
template <class L>
concept Predicts = requires(const L& learned, const Table& table) {
  { learned.predict(table) } -> std::same_as<Array<double>>;
};

/// What a step learns: immutable, and able to transform or predict, save and load.
///
/// Its input is already checked against the step's traits and conformed to its input schema. These members
/// are optional:
/// - `Table statistics(const Signature&) const` shows what it learned.
/// - `Table inverse_transform(const Table&, const Signature&) const` undoes `transform`.
/// - `Rows choose(const Array<double>& outputs) const` picks each row's class, if that is not the likeliest.
/// - `void plan_row(RowPlan&) const` lets a Predictor do one row without allocating, and `plan_inverse` does
///   the same for `inverse_transform`. <cauce/core/row_plan.hpp> has an example.
/// - `parts`, a vector of FittedPart, holds the fitted steps that it is made of.
template <class L>
concept LearnedType =
    (Transforms<L> || Predicts<L>) && requires(const L& learned, ArchiveWriter& writer,
                                               const ArchiveReader& reader, const Signature& signature) {
      learned.save(writer);
      { L::load(reader, signature) } -> std::same_as<L>;
    };

/// An unfitted step: a small copyable struct of options.
///
/// `learn` gets a task whose options and cells are checked, whose categories hold only the levels that occur,
/// sorted, and which has at least one row, no row of weight 0 and, for a classifier, two classes or more.
/// These methods are optional:
/// - `Names inputs(const Table& features) const` names the columns it reads, if not all of them.
/// - `std::pair<Learned, Table> learn_transform(const Task&) const` gives the training output, where that
///   differs from transforming the training rows or comes cheaper.
/// - `static std::vector<Array<double>> predict_each(std::span<const S>, const Task&, const Table&, Memo&)`
///   lets a search share work. It gets estimators that differ only in `Traits::nested_options`, and gives the
///   very outputs that each would give for the table after learning from the task.
template <class S>
concept StepType = requires(S& step, const S& constant, Options& options, const Task& task) {
  { S::name } -> std::convertible_to<std::string_view>;
  requires LearnedType<typename S::Learned>;
  { constant.traits() } -> std::same_as<Traits>;
  { constant.learn(task) } -> std::same_as<typename S::Learned>;
  step.declare(options);
};

namespace detail {

/// What any step learned.
class AnyLearned {
 public:
  virtual ~AnyLearned() = default;
  virtual const void* as(const std::type_info& type) const = 0;
  virtual std::optional<Table> transform(const Table& table) const = 0;
  virtual std::optional<Table> inverse_transform(const Table& table, const Signature& signature) const = 0;
  virtual std::optional<Array<double>> predict(const Table& table) const = 0;
  virtual std::optional<Rows> choose(const Array<double>& outputs) const = 0;
  virtual bool plan_row(RowPlan& plan) const = 0;
  virtual bool plan_inverse(RowPlan& plan) const = 0;
  virtual Table statistics(const Signature& signature) const = 0;
  virtual std::span<const FittedPart> parts() const = 0;
  virtual void save(ArchiveWriter& archive) const = 0;
};

using LearnedPointer = std::shared_ptr<const AnyLearned>;

template <LearnedType L>
class LearnedHolder final : public AnyLearned {
 public:
  explicit LearnedHolder(L learned) : learned_(std::move(learned)) {}

  const void* as(const std::type_info& type) const override {
    return type == typeid(L) ? &learned_ : nullptr;
  }

  std::optional<Table> transform([[maybe_unused]] const Table& table) const override {
    if constexpr (Transforms<L>) return learned_.transform(table);
    return std::nullopt;
  }

  std::optional<Table> inverse_transform([[maybe_unused]] const Table& table,
                                         [[maybe_unused]] const Signature& signature) const override {
    if constexpr (requires { learned_.inverse_transform(table, signature); }) {
      return learned_.inverse_transform(table, signature);
    }
    return std::nullopt;
  }

  std::optional<Array<double>> predict([[maybe_unused]] const Table& table) const override {
    if constexpr (Predicts<L>) return learned_.predict(table);
    return std::nullopt;
  }

  std::optional<Rows> choose([[maybe_unused]] const Array<double>& outputs) const override {
    if constexpr (requires { learned_.choose(outputs); }) return learned_.choose(outputs);
    return std::nullopt;
  }

  bool plan_row([[maybe_unused]] RowPlan& plan) const override {
    if constexpr (plans_rows) learned_.plan_row(plan);
    return plans_rows;
  }

  bool plan_inverse([[maybe_unused]] RowPlan& plan) const override {
    if constexpr (plans_inverse) learned_.plan_inverse(plan);
    return plans_inverse;
  }

  Table statistics([[maybe_unused]] const Signature& signature) const override {
    if constexpr (requires { learned_.statistics(signature); }) return learned_.statistics(signature);
    return {};
  }

  std::span<const FittedPart> parts() const override {
    if constexpr (requires { std::span<const FittedPart>{learned_.parts}; }) return learned_.parts;
    return {};
  }

  void save(ArchiveWriter& archive) const override { learned_.save(archive); }

 private:
  static constexpr bool plans_rows = requires { &L::plan_row; };
  static constexpr bool plans_inverse = requires { &L::plan_inverse; };

  L learned_;
};

template <LearnedType L>
LearnedPointer hold(L learned) {
  return std::make_shared<const LearnedHolder<L>>(std::move(learned));
}

/// Any unfitted step.
class AnyStep {
 public:
  virtual ~AnyStep() = default;
  virtual std::shared_ptr<AnyStep> copy() const = 0;
  virtual std::string_view name() const = 0;
  virtual Traits traits() const = 0;
  virtual void declare(Options& options) = 0;
  virtual std::optional<Names> inputs(const Table& features) const = 0;
  virtual LearnedPointer learn(const Task& task) const = 0;
  virtual std::pair<LearnedPointer, std::optional<Table>> learn_transform(const Task& task) const = 0;
  virtual bool shares_work() const = 0;
  virtual std::vector<Array<double>> predict_each(std::span<const AnyStep* const> steps, const Task& task,
                                                  const Table& table, Memo& memo) const = 0;
};

template <StepType S>
class StepHolder final : public AnyStep {
 public:
  explicit StepHolder(S step) : step_(std::move(step)) {}

  std::shared_ptr<AnyStep> copy() const override { return std::make_shared<StepHolder>(step_); }
  std::string_view name() const override { return S::name; }
  Traits traits() const override { return step_.traits(); }
  void declare(Options& options) override { step_.declare(options); }
  LearnedPointer learn(const Task& task) const override { return hold(step_.learn(task)); }

  std::optional<Names> inputs([[maybe_unused]] const Table& features) const override {
    if constexpr (requires { step_.inputs(features); }) return step_.inputs(features);
    return std::nullopt;
  }

  std::pair<LearnedPointer, std::optional<Table>> learn_transform(const Task& task) const override {
    if constexpr (requires { step_.learn_transform(task); }) {
      auto [learned, output] = step_.learn_transform(task);
      return {hold(std::move(learned)), std::move(output)};
    } else {
      return {learn(task), std::nullopt};
    }
  }

  bool shares_work() const override { return has_predict_each; }

  std::vector<Array<double>> predict_each([[maybe_unused]] std::span<const AnyStep* const> steps,
                                          [[maybe_unused]] const Task& task,
                                          [[maybe_unused]] const Table& table,
                                          [[maybe_unused]] Memo& memo) const override {
    if constexpr (has_predict_each) {
      std::vector<S> typed;
      typed.reserve(steps.size());
      for (const AnyStep* step : steps) typed.push_back(dynamic_cast<const StepHolder&>(*step).step_);
      return S::predict_each(typed, task, table, memo);
    }
    return {};
  }

 private:
  static constexpr bool has_predict_each = requires { &S::predict_each; };

  S step_;
};

}  // namespace detail
}  // namespace cauce
