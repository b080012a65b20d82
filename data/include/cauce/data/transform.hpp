/// One step of an augmentation, and the ways to combine steps.
///
///     const Transform invert = [](AnnotatedSample& sample, Draw&) { sample.raster.rescale({{-1, 1}}); };
///     const Transform either = OneOf{GaussianNoise{}, WithProbability{0.2, invert}};
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/data/label_rules.hpp>

#include <concepts>

namespace cauce {

/// What a transform works with, beside the sample.
struct Draw {
  Random random;            ///< This sample's random numbers.
  const LabelRules& rules;  ///< To pass to the functions of <cauce/data/geometry.hpp>.
};

/// What a transform says about itself in an optional `info()`, which is also where it checks its options.
struct TransformInfo {
  std::string description = "a transform of your own";  ///< Its name and options, for errors and checkpoints.
  std::vector<Change> changes = {};                     ///< The geometric changes that it may make.
  bool thread_safe = false;                             ///< Whether several threads may call it at once.
};

/// Holds anything that can be called as `(AnnotatedSample&, Draw&) const`. Throws OptionError for bad
/// options.
class Transform {
 public:
  template <class T>
    requires(!std::same_as<T, Transform> && std::invocable<const T&, AnnotatedSample&, Draw&>)
  Transform(T transform) {
    if constexpr (requires { transform.info(); }) info_ = transform.info();
    apply_ = std::move(transform);
  }

  void operator()(AnnotatedSample& sample, Draw& draw) const { apply_(sample, draw); }
  /// What it says about itself.
  const TransformInfo& info() const { return info_; }

 private:
  std::function<void(AnnotatedSample&, Draw&)> apply_;
  TransformInfo info_;
};

/// Each of the steps, in order.
struct Compose {
  Compose(std::initializer_list<Transform> transforms) : steps(transforms) {}
  explicit Compose(std::vector<Transform> transforms) : steps(std::move(transforms)) {}

  std::vector<Transform> steps;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// One of the choices, each as likely as the others.
struct OneOf {
  OneOf(std::initializer_list<Transform> transforms) : choices(transforms) {}
  explicit OneOf(std::vector<Transform> transforms) : choices(std::move(transforms)) {}

  std::vector<Transform> choices;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// The step with probability `p`, and otherwise nothing.
struct WithProbability {
  double p;
  Transform step;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

}  // namespace cauce
