#include <cauce/tabular/linear.hpp>

#include <numeric>

#include "families.hpp"
#include "fit_linear.hpp"

namespace cauce {
namespace {

void declare_solver(Options& options, auto& step) {
  options.add("fit_intercept", step.fit_intercept, "Add a constant, which is not penalised");
  options.add("tol", step.tol, above(0).below(1),
              "Stop within about tol^2 of the least objective, relatively");
  options.add("max_iter", step.max_iter, at_least(1), "The most steps of the solver");
}

void declare_alpha(Options& options, double& alpha) {
  options.add("alpha", alpha, at_least(0), "Strength of the penalty");
}

void declare_l1_ratio(Options& options, double& l1_ratio) {
  options.add("l1_ratio", l1_ratio, at_least(0).up_to(1), "The L1 share of the penalty; the rest is L2");
}

double total_of(const Array<double>& weights, const Task& task) {
  return weights.empty() ? task.rows() : std::reduce(weights.begin(), weights.end());
}

template <class S>
LinearProblem problem_of(const S& step, Array<double> weights, double strength, double l1_ratio) {
  return {S::name,
          std::move(weights),
          step.fit_intercept,
          {step.tol, step.max_iter},
          strength * l1_ratio,
          strength * (1 - l1_ratio)};
}

}  // namespace

void LogisticRegression::declare(Options& options) {
  options.add("C", C, above(0), "Inverse strength of the penalty");
  declare_l1_ratio(options, l1_ratio);
  declare_class_weight(options, class_weight);
  declare_solver(options, *this);
}

LogisticRegression::Learned LogisticRegression::learn(const Task& task) const {
  const Array<double> weights = row_weights(task, class_weight);
  return {fit_log_loss(task, problem_of(*this, weights, 1 / (C * total_of(weights, task)), l1_ratio))};
}

void LinearRegression::declare(Options& options) { declare_solver(options, *this); }

LinearWeights LinearRegression::learn(const Task& task) const {
  return fit_squared_loss(task, problem_of(*this, task.weights(), 0, 0));
}

void Ridge::declare(Options& options) {
  declare_alpha(options, alpha);
  declare_solver(options, *this);
}

LinearWeights Ridge::learn(const Task& task) const {
  return fit_squared_loss(task, problem_of(*this, task.weights(), alpha / total_of(task.weights(), task), 0));
}

void Lasso::declare(Options& options) {
  declare_alpha(options, alpha);
  declare_solver(options, *this);
}

LinearWeights Lasso::learn(const Task& task) const {
  return fit_squared_loss(task, problem_of(*this, task.weights(), alpha, 1));
}

void ElasticNet::declare(Options& options) {
  declare_alpha(options, alpha);
  declare_l1_ratio(options, l1_ratio);
  declare_solver(options, *this);
}

LinearWeights ElasticNet::learn(const Task& task) const {
  return fit_squared_loss(task, problem_of(*this, task.weights(), alpha, l1_ratio));
}

Registry with_linear_models(const Registry& registry) {
  return registry.with<LogisticRegression, LinearRegression, Ridge, Lasso, ElasticNet>();
}

}  // namespace cauce
