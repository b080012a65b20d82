#include "fit_linear.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "preprocessing/column_statistics.hpp"

namespace cauce {
namespace {

/// How far a column's values lie from the center that the model can subtract.
double spread_of(const Moments& moments, bool is_centered) {
  if (!is_centered) return std::hypot(moments.mean, moments.deviation);
  return moments.is_constant() ? 0 : moments.deviation;
}

/// Scales each numeric column so that its curvature, penalty included, is about the intercept's. The solver
/// then meets the same numbers whatever the columns' units.
Design standardized(const Table& features, const LinearProblem& problem, double curvature) {
  Design design{features, problem.fit_intercept};
  parallel_for(design.numeric.size(), design.numeric.size() * design.rows, [&](std::size_t i) {
    Design::Numeric& numeric = design.numeric[i];
    const Moments moments = moments_of(numeric.column, problem.weights);
    const double spread = spread_of(moments, problem.fit_intercept);
    numeric.center = problem.fit_intercept ? moments.mean : 0;
    numeric.factor = std::isnormal(spread) ? 1 / std::hypot(spread, std::sqrt(problem.l2 / curvature)) : 0;
  });
  return design;
}

Objective objective_of(const MeanLoss& loss, const LinearProblem& problem, double curvature) {
  const Design& design = loss.design;
  std::vector<double> factors;  // What a unit of each parameter is as a coefficient; 0 is never penalised.
  factors.reserve(design.dense_count());
  for (const Design::Numeric& numeric : design.numeric) factors.push_back(numeric.factor);
  factors.resize(design.dense_count(), 0);
  factors.resize(design.width(), 1);
  std::vector<double> diagonal(design.dense_count(), curvature);
  // With more columns than rows, most directions curve only by their penalty.
  if (design.numeric.size() > design.rows && problem.l2 > 0 && problem.l1 == 0) {
    for (std::size_t i = 0; i < design.numeric.size(); ++i)
      diagonal[i] = problem.l2 * factors[i] * factors[i] + 1e-6 * curvature;
  }
  const double total =
      problem.weights.empty() ? design.rows : std::reduce(problem.weights.begin(), problem.weights.end());
  for (const Design::OneHot& one_hot : design.one_hot) {
    for (const double weight : level_totals(one_hot.column, problem.weights)) {
      diagonal.push_back(weight > 0 ? curvature * weight / total + problem.l2 : curvature);
    }
  }

  Objective objective{loss, Parameters(problem.l1 > 0 ? loss.size() : 0), Parameters(loss.size()),
                      Parameters(loss.size())};
  for (std::size_t score = 0; score < loss.scores(); ++score) {
    for (std::size_t feature = 0; feature < design.width(); ++feature) {
      const std::size_t place = loss.place(score, feature);
      if (problem.l1 > 0) objective.l1[place] = problem.l1 * factors[feature];
      objective.l2[place] = problem.l2 * factors[feature] * factors[feature];
      objective.diagonal[place] = diagonal[feature];
    }
  }
  objective.floor = 1e-4 * curvature;
  return objective;
}

/// The coefficients of the table's own features, for scores that are `unit` times the solver's plus `origin`.
LinearWeights in_own_units(const MeanLoss& loss, const Parameters& at, double unit, double origin) {
  const Design& design = loss.design;
  const std::size_t features = design.numeric.size() + design.level_count;
  std::vector<double> coefficients(loss.scores() * features);
  std::vector<double> intercepts;
  for (std::size_t score = 0; score < loss.scores(); ++score) {
    const auto parameter = [&](std::size_t feature) { return unit * at[loss.place(score, feature)]; };
    double* row = coefficients.data() + score * features;
    double intercept = design.has_ones ? origin + parameter(design.numeric.size()) : 0;
    for (std::size_t i = 0; const Design::Numeric& numeric : design.numeric) {
      row[numeric.feature] = parameter(i++) * numeric.factor;
      intercept -= row[numeric.feature] * numeric.center;
    }
    for (const auto& [column, feature, first_level] : design.one_hot) {
      for (std::size_t level = 0; level < column.feature_count(); ++level) {
        row[feature + level] = parameter(design.dense_count() + first_level + level);
      }
    }
    intercepts.push_back(intercept);
  }
  // Adding one number to every class's intercept changes nothing, so they are given a mean of 0.
  const double mean =
      intercepts.size() > 1 ? std::reduce(intercepts.begin(), intercepts.end()) / intercepts.size() : 0;
  for (double& intercept : intercepts) intercept -= mean;
  return {std::move(coefficients), std::move(intercepts)};
}

LinearWeights solved(const Objective& objective, Parameters start, const LinearProblem& problem,
                     double unit = 1, double origin = 0) {
  if (!minimize(objective, start, problem.stopping)) {
    warn(fmt::format("{} did not converge within max_iter = {} steps; raise it, or strengthen the penalty",
                     problem.step_name, problem.stopping.steps_left));
  }
  LinearWeights weights = in_own_units(objective.loss, start, unit, origin);
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!std::ranges::all_of(weights.coefficients, is_finite) ||
      !std::ranges::all_of(weights.intercepts, is_finite)) {
    throw DataError{"the values are too large or too small for {} to compute with; scale them",
                    problem.step_name};
  }
  return weights;
}

}  // namespace

LinearWeights fit_log_loss(const Task& task, const LinearProblem& problem) {
  const auto& [classes, codes] = task.labels();
  const std::vector<double> totals = level_totals(Column::of_codes(codes, classes.names()), problem.weights);
  const double total = std::reduce(totals.begin(), totals.end());
  double curvature = 0;
  for (const double each : totals) curvature += each / total * ((total - each) / total) / totals.size();

  const MeanLoss loss{.design = standardized(task.features(), problem, curvature),
                      .weights = problem.weights,
                      .labels = codes,
                      .classes = classes.size()};
  Parameters start(loss.size());
  for (std::size_t score = 0; problem.fit_intercept && score < loss.scores(); ++score) {
    const double own = totals[totals.size() - loss.scores() + score];
    start[loss.place(score, loss.design.numeric.size())] = std::log(own / totals[0]);
  }
  return solved(objective_of(loss, problem, curvature), std::move(start), problem);
}

LinearWeights fit_squared_loss(const Task& task, const LinearProblem& problem) {
  const Moments moments = moments_of(task.target(), problem.weights);
  const double origin = problem.fit_intercept ? moments.mean : 0;
  const double spread = spread_of(moments, problem.fit_intercept);
  const double unit = std::isnormal(spread) ? spread : 1;
  Buffer<double> targets{task.rows()};
  standardize(task.target().numbers(), origin, 1 / unit, targets.data());

  LinearProblem scaled = problem;
  scaled.l1 /= unit;
  const MeanLoss loss{standardized(task.features(), scaled, 1), problem.weights, std::move(targets)};
  return solved(objective_of(loss, scaled, 1), Parameters(loss.size()), problem, unit, origin);
}

}  // namespace cauce
