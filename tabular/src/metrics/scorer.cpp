#include <cauce/core/error.hpp>

#include <algorithm>

#include "outcome_metrics.hpp"

namespace cauce {
namespace {

/// What the positive label is to a metric.
enum class Positive { ignored, used, needed };

struct BuiltIn {
  std::string name;
  Better better;
  Kind kind;
  Scorer::Function function;
  Positive positive = Positive::ignored;
};

BuiltIn of_classes(std::string name, Better better, double (*metric)(const Outcomes&),
                   Positive positive = Positive::ignored) {
  return {std::move(name), better, Kind::classifier, metric, positive};
}

BuiltIn of_numbers(std::string name, Better better, double (*metric)(const Column&, const Column&, Weights)) {
  return {std::move(name), better, Kind::regressor, [metric](const Outcomes& outcomes) {
            return metric(Column::of_numbers(outcomes.targets), Column::of_numbers(outcomes.outputs),
                          outcomes.weights);
          }};
}

void add_ratio(std::vector<BuiltIn>& metrics, const std::string& name, Ratio ratio) {
  const auto of_positive = [ratio](const Outcomes& outcomes) { return positive_ratio(outcomes, ratio); };
  metrics.push_back({name, Better::higher, Kind::classifier, of_positive, Positive::needed});
  for (const auto& [suffix, averaging] : {std::pair{"_macro", Averaging::macro},
                                          {"_micro", Averaging::micro},
                                          {"_weighted", Averaging::weighted}}) {
    const auto averaged = [=](const Outcomes& outcomes) {
      return averaged_ratio(outcomes, ratio, averaging);
    };
    metrics.push_back({name + suffix, Better::higher, Kind::classifier, averaged});
  }
}

const std::vector<BuiltIn>& built_ins() {
  static const std::vector<BuiltIn> all = [] {
    using enum Better;
    std::vector<BuiltIn> metrics{of_classes("accuracy", higher, accuracy),
                                 of_classes("balanced_accuracy", higher, balanced_accuracy),
                                 of_classes("log_loss", lower, log_loss),
                                 of_classes("roc_auc", higher, roc_auc),
                                 of_classes("average_precision", higher, average_precision, Positive::used),
                                 of_classes("brier", lower, brier),
                                 of_classes("mcc", higher, mcc),
                                 of_numbers("rmse", lower, rmse),
                                 of_numbers("mse", lower, mse),
                                 of_numbers("mae", lower, mae),
                                 of_numbers("median_ae", lower, median_ae),
                                 of_numbers("max_error", lower, max_error),
                                 of_numbers("mape", lower, mape),
                                 of_numbers("r2", higher, r2),
                                 of_numbers("explained_variance", higher, explained_variance)};
    add_ratio(metrics, "precision", Ratio::precision);
    add_ratio(metrics, "recall", Ratio::recall);
    add_ratio(metrics, "f1", Ratio::f1);
    return metrics;
  }();
  return all;
}

}  // namespace

Scorer::Scorer(std::string_view name) : name_{name} {
  const auto found = std::ranges::find(built_ins(), name, &BuiltIn::name);
  if (found == built_ins().end())
    throw OptionError{"there is no metric '{}'{}", name, suggestion(name, names())};
  better_ = found->better;
  function_ = found->function;
  only_for_ = found->kind;
  needs_positive_ = found->positive == Positive::needed;
  depends_on_positive_ = found->positive != Positive::ignored;
}

Names Scorer::names() {
  Names all(built_ins().size());
  std::ranges::transform(built_ins(), all.begin(), &BuiltIn::name);
  return all;
}

std::vector<Scorer> Scorer::usual_for(Kind kind, const Roles& roles) {
  if (kind == Kind::regressor) return {"rmse", "mae", "r2"};
  std::vector<Scorer> usual{"accuracy", "balanced_accuracy", "log_loss"};
  if (!roles.positive.empty()) usual.emplace_back("roc_auc");
  return usual;
}

void Scorer::require_suits(Kind kind, bool has_positive) const {
  if (only_for_ && only_for_ != kind) {
    throw OptionError{"the metric '{}' scores a {}, but the estimator is a {}", name_, to_string(*only_for_),
                      to_string(kind)};
  }
  if (needs_positive_ && !has_positive) {
    throw OptionError{
        "the metric '{0}' scores the positive one of two classes; with more, name the positive label, or use "
        "{0}_macro, {0}_micro or {0}_weighted",
        name_};
  }
}

double Scorer::operator()(const Outcomes& outcomes) const {
  require_suits(outcomes.kind(), outcomes.positive != missing_code);
  return function_(outcomes);
}

}  // namespace cauce
