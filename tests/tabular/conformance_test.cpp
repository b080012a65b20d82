#include <cauce/core/conformance.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <algorithm>

#include "support/helpers.hpp"

using namespace cauce;

namespace {

/// A wrapper's traits leave the checking to its parts, so it gets plain numbers; a threshold needs two
/// classes.
Task task_for(const Step& step) {
  const bool is_wrapper = std::ranges::any_of(
      step.options(), [](const Setting& option) { return option.name.starts_with("estimator."); });
  Task task = conformance_task(is_wrapper ? Traits{.kind = step.traits().kind} : step.traits());
  if (step.name() != "ThresholdClassifier") return task;
  Rows two_classes;
  for (std::size_t row = 0; row < task.rows(); ++row) {
    if (task.labels().codes[row] > 0) two_classes.push_back(row);
  }
  return task.take(two_classes);
}

void check(const Step& step) { CHECK(check_conformance(step, builtin_steps(), task_for(step)) == Names{}); }

}  // namespace

TEST_CASE("every built-in step conforms") {
  for (const Step& step : builtin_steps().steps()) {
    // These two have no default parts. service_test.cpp checks them.
    if (step.name() != "Pipeline" && step.name() != "ColumnTransformer") check(step);
  }
}

TEST_CASE("so do the options that take another path") {
  struct Variant {
    std::string_view step;
    std::string_view option;
    Value value;
  };
  for (const auto& [step, option, value] :
       std::vector<Variant>{{"SimpleImputer", "strategy", "median"},
                            {"SimpleImputer", "strategy", "most_frequent"},
                            {"SimpleImputer", "add_indicator", true},
                            {"OneHotEncoder", "min_frequency", 60},
                            {"QuantileTransformer", "output_distribution", "normal"},
                            {"KBinsDiscretizer", "encode", "ordinal"},
                            {"PCA", "whiten", true},
                            {"SelectKBest", "k", 3},
                            {"LogisticRegression", "l1_ratio", 0.5},
                            {"LogisticRegression", "class_weight", "balanced"},
                            {"Lasso", "alpha", 0.01},
                            {"CalibratedClassifier", "method", "isotonic"},
                            {"ThresholdClassifier", "threshold", 0.3}}) {
    check(builtin_steps().step(step).with(option, value));
  }
}
