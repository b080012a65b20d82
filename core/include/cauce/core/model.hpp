/// A fitted step: immutable, cheap to copy, and safe to share between threads.
///
///     const Model model = pipeline.fit(train);
///     const Table probabilities = model.predict_proba(new_rows);
///     model.save("service.cauce");
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/core/schema.hpp>
#include <cauce/core/task.hpp>
#include <cauce/core/traits.hpp>

#include <filesystem>
#include <typeinfo>

namespace cauce {

class Predictor;
class Registry;
struct FittedPart;

namespace detail {
class AnyLearned;
struct ModelState;
}  // namespace detail

/// What a fitted step takes and gives.
struct Signature {
  Kind kind = Kind::transformer;
  Schema inputs = {};    ///< The columns it reads. A category lists the levels seen in training, sorted.
  Roles roles = {};      ///< For an estimator, the roles of its training task.
  Classes classes = {};  ///< For a classifier, its classes.

  /// How many numbers an estimator gives for a row: one for each class, or one.
  std::size_t output_count() const { return kind == Kind::classifier ? classes.size() : 1; }
};

/// Any fitted step: a transformer, an estimator or a whole pipeline. Only fitting and loading make one.
///
/// Its methods find their columns by name and ignore the others. They throw DataError for a column that is
/// absent or mistyped, for an infinite value, and for a missing one that the step cannot take.
class Model {
 public:
  explicit Model(std::shared_ptr<const detail::ModelState> state) : state_{std::move(state)} {}

  /// The step's name, such as "StandardScaler".
  const std::string& name() const;
  /// The options it was fitted with, not counting those of its parts.
  const std::vector<Setting>& options() const;
  /// What it takes and gives.
  const Signature& signature() const;
  /// Whether it transforms, classifies or regresses.
  Kind kind() const { return signature().kind; }
  /// The columns it reads.
  const Schema& input_schema() const { return signature().inputs; }
  /// The columns that a transformer gives.
  const Schema& output_schema() const;
  /// A classifier's classes.
  const Classes& classes() const { return signature().classes; }

  /// The columns it reads, checked and conformed as its other methods do before they compute.
  Table checked(const Table& table) const;
  /// The transformed rows.
  Table transform(const Table& table) const;
  /// The same task with its features transformed.
  Task transform(const Task& task) const { return task.with_features(transform(task.features())); }
  /// The rows that `transform` would turn into these. Throws OptionError if the step has no inverse.
  Table inverse_transform(const Table& table) const;
  /// For each row, a regressor's number, or a classifier's label in the target's own type.
  Column predict(const Table& table) const { return decide(outputs(table)); }
  /// A classifier's probabilities: one column for each class, named by its label.
  Table predict_proba(const Table& table) const { return probabilities(outputs(table)); }
  /// Predicts single rows in a service. Make one for each thread. <cauce/core/predictor.hpp> defines it.
  Predictor predictor() const;

  /// An estimator's raw outputs: all rows of the first class, then all of the second, and so on.
  Array<double> outputs(const Table& table) const;
  /// For each row, the position of the class that a classifier picks: unless the step has a rule of its own,
  /// the likeliest, and of equals the first.
  Rows choose(const Array<double>& outputs) const;
  /// The predictions that follow from `outputs`.
  Column decide(const Array<double>& outputs) const;
  /// A classifier's `outputs` as the table that `predict_proba` gives.
  Table probabilities(const Array<double>& outputs) const;

  /// What it learned, as a table; empty if the step shows nothing.
  Table statistics() const;
  /// The fitted steps that it is made of.
  std::span<const FittedPart> parts() const;
  /// The part at a path such as "prepare.num". Throws OptionError if there is none.
  const Model& part(std::string_view path) const;
  /// What it learned, in the step's own type. Throws OptionError if it is not a fitted S.
  template <class S>
  const typename S::Learned& learned() const {
    return *static_cast<const typename S::Learned*>(learned_as(typeid(typename S::Learned), S::name));
  }

  /// Writes a model file. If that fails, the file that was there stays whole.
  void save(const std::filesystem::path& path) const;
  /// Reads a model file whose steps are all in `registry`. `load_model` does so with the built-in steps.
  static Model load(const std::filesystem::path& path, const Registry& registry);

  /// For cauce's own use.
  const detail::ModelState& state() const { return *state_; }

 private:
  const void* learned_as(const std::type_info& type, std::string_view step_name) const;

  std::shared_ptr<const detail::ModelState> state_;
};

/// A fitted step inside another.
struct FittedPart {
  std::string name;
  Model model;
};

/// A Model that is known to be a fitted S, so that `->` reaches what it learned.
template <class S>
class Fitted : public Model {
 public:
  explicit Fitted(Model model) : Model{std::move(model)} {}
  /// What the step learned.
  const typename S::Learned* operator->() const { return &learned<S>(); }
};

}  // namespace cauce
