/// The candidates of a search.
///
///     const Space linear{{"model", {LogisticRegression{}}}, {"model.C", log_uniform(1e-3, 1e3)}};
///     const Space trees{{"model", {RandomForestClassifier{}}}, {"model.max_depth", {5, 10, "none"}}};
///     const Space both = linear + trees;
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// A value for an option, or a step for a part.
class Choice {
 public:
  template <std::convertible_to<Value> T>
  Choice(T value) : value_(std::move(value)) {}
  /// A step, which the results call by its name.
  Choice(const Step& step) : Choice{std::string{step.name()}, step} {}
  template <StepType S>
  Choice(S step) : Choice{Step{std::move(step)}} {}
  /// A step, which the results call by `label`.
  Choice(std::string label, Step step)
      : value_{std::move(label)}, step_{std::make_shared<const Step>(std::move(step))} {}

  /// The value, or the step's label.
  const Value& value() const { return value_; }
  /// The step, or null.
  const Step* step() const { return step_.get(); }

 private:
  Value value_;
  std::shared_ptr<const Step> step_;
};

/// What one dimension may be: a list of choices, or a range of numbers.
class Domain {
 public:
  /// How a range is drawn from.
  enum class Scale { linear, logarithmic, whole };

  /// A list. Steps that share a label get a number after it.
  Domain(std::vector<Choice> choices);
  Domain(std::initializer_list<Choice> choices) : Domain(std::vector(choices)) {}
  template <class T>
  Domain(const std::vector<T>& items) : Domain(std::vector<Choice>(items.begin(), items.end())) {}
  /// A range. Throws OptionError unless its ends are finite and in order.
  Domain(Scale scale, double low, double high);

  /// Whether it is a range, which only a random or guided search can draw from.
  bool is_range() const { return scale_.has_value(); }
  /// A list's choices.
  const std::vector<Choice>& choices() const { return choices_; }
  /// What lies `share` of the way through it, from 0 to 1.
  Choice at(double share) const;

 private:
  std::vector<Choice> choices_;
  std::optional<Scale> scale_;
  double low_ = 0;
  double high_ = 0;
};

/// Any number from `low` to `high`.
inline Domain uniform(double low, double high) { return Domain(Domain::Scale::linear, low, high); }
/// The same, with each order of magnitude as likely as the next.
inline Domain log_uniform(double low, double high) { return Domain(Domain::Scale::logarithmic, low, high); }
/// Any whole number from `low` to `high`, both included.
inline Domain integers(int low, int high) { return Domain(Domain::Scale::whole, low, high); }

/// One thing that a search varies.
struct Dimension {
  /// An option such as "model.C", a part such as "model", or "estimator" for the whole.
  std::string path;
  Domain domain;  ///< What it may be.
};

/// Dimensions that are tried in every combination. Steps are put in place before their options are set.
using Grid = std::vector<Dimension>;

/// One grid, or several whose candidates are pooled.
struct Space {
  Space(std::initializer_list<Dimension> dimensions) : grids{Grid(dimensions)} {}
  explicit Space(std::vector<Grid> pooled) : grids{std::move(pooled)} {}

  std::vector<Grid> grids;  ///< In the order in which they are tried.
};

/// The candidates of both.
Space operator+(Space first, const Space& second);

}  // namespace cauce
