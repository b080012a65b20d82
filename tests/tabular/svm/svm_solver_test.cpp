// Fitted machines against the definition: a plain loop for their values, and the conditions for an optimum.
#include <cauce/core/dense.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/svm.hpp>

#include <algorithm>
#include <cmath>

#include "../kernels/tables.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

constexpr std::array kernels{Kernel::linear, Kernel::rbf, Kernel::poly};

/// A noisy curve of the first two columns as the target, or its sign.
Task task_on(const Table& features, Problem problem, Random& random) {
  std::vector<double> targets(features.rows());
  const auto a = features[0].numbers();
  const auto b = features[1].numbers();
  for (std::size_t row = 0; row < targets.size(); ++row) {
    const double curve = a[row] + std::sin(2 * b[row]) + 0.3 * random.normal();
    targets[row] = problem == Problem::regression ? curve : (curve > 0 ? 1 : -1);
  }
  return {features.with("y", Column::of_numbers(std::move(targets))), {.target = "y", .problem = problem}};
}

double plain_kernel(const KernelFunction& kernel, const double* a, const double* b, std::size_t width) {
  double dot = 0;
  double squares = 0;
  for (std::size_t i = 0; i < width; ++i) {
    dot += a[i] * b[i];
    squares += (a[i] - b[i]) * (a[i] - b[i]);
  }
  if (kernel.kind == Kernel::rbf) return std::exp(-kernel.gamma * squares);
  return kernel.kind == Kernel::linear ? dot : std::pow(kernel.gamma * dot + kernel.coef0, kernel.degree);
}

/// The decision values of a machine with one of them.
std::vector<double> plain_decisions(const SupportVectors& support, const Table& table) {
  const std::size_t width = table.feature_count();
  const auto x = to_row_major<double>(table);
  const auto vectors = to_row_major<double>(support.vectors);
  std::vector<double> values(table.rows(), support.intercepts[0]);
  for (std::size_t row = 0; row < values.size(); ++row) {
    for (std::size_t i = 0; i < support.vectors.rows(); ++i) {
      values[row] +=
          support.dual_coef[i] * plain_kernel(support.kernel, &x[row * width], &vectors[i * width], width);
    }
  }
  return values;
}

/// The most by which any row's error is on the wrong side of what its factor requires, for C = 1.
double worst_violation(const SupportVectors& support, const Task& task, std::span<const double> decisions,
                       double epsilon) {
  std::vector<double> factors(task.rows());
  double sum = 0;
  for (std::size_t i = 0; i < support.source_rows.size(); ++i)
    sum += factors[support.source_rows[i]] = support.dual_coef[i];
  const auto targets = task.target().numbers();
  const bool is_regression = task.roles().problem == Problem::regression;
  double worst = std::abs(sum) / std::sqrt(task.rows());  // The factors must add up to 0.
  for (std::size_t row = 0; row < task.rows(); ++row) {
    const double error = targets[row] - decisions[row];
    const double highest = is_regression || targets[row] > 0 ? 1 : 0;
    const double lowest = is_regression || targets[row] < 0 ? -1 : 0;
    if (factors[row] < highest) worst = std::max(worst, error - (factors[row] < 0 ? -epsilon : epsilon));
    if (factors[row] > lowest) worst = std::max(worst, (factors[row] > 0 ? epsilon : -epsilon) - error);
    worst = std::max({worst, factors[row] - highest, lowest - factors[row]});
  }
  return worst;
}

void check_optimum(const Table& features, Kernel kernel, Random& random, const Value& gamma = "scale") {
  CAPTURE(static_cast<int>(kernel));
  CAPTURE(features.feature_count());
  const Table some = features.slice(0, std::min<std::size_t>(features.rows(), 11));
  const Task classes = task_on(features, Problem::classification, random);
  const auto svc =
      SVC{.kernel = kernel, .gamma = gamma, .coef0 = 1, .probability = false, .tol = 1e-7}.fit(classes);
  CHECK(worst_violation(svc->support, classes, decision_function(svc, features)[0].numbers(), 0) < 1e-6);
  CHECK(largest_gap(decision_function(svc, some)[0].numbers(), plain_decisions(svc->support, some)) < 1e-5);

  const Task numbers = task_on(features, Problem::regression, random);
  const auto svr = SVR{.kernel = kernel, .gamma = gamma, .coef0 = 1, .tol = 1e-7}.fit(numbers);
  CHECK(worst_violation(svr->support, numbers, svr.outputs(features), 0.1) < 1e-6);
  CHECK(largest_gap(svr.outputs(some), plain_decisions(svr->support, some)) < 1e-5);
}

}  // namespace

TEST_CASE("machines on random tables are optimal, and predict as a plain loop does") {
  on_each_simd_target([] {
    Random random{1};
    for (const Kernel kernel : kernels) {
      for (const std::size_t rows : {13, 100, 900})
        check_optimum(normal_table(rows, 2 + random.below(12), random), kernel, random);
    }
  });
}

TEST_CASE("wide tables and one-hot columns give optimal machines") {
  Random random{2};
  const Table coded = normal_table(400, 2, random)
                          .with("wide", random_one_hot(400, 30, random))
                          .with("narrow", random_one_hot(400, 3, random))
                          .with("wider", random_one_hot(400, 200, random));
  for (const Kernel kernel : kernels) {
    on_each_simd_target([&] { check_optimum(coded, kernel, random); });
    check_optimum(normal_table(150, 120, random), kernel, random);
    check_optimum(normal_table(600, 70, random), kernel, random);
  }
}

TEST_CASE("the RBF keeps its precision when rows are far apart for their gamma") {
  Random random{3};
  const Table near = normal_table(150, 3, random);
  const Table table = concat(near, rescaled(near, 1, 1e7)).with("wide", random_one_hot(300, 9, random));
  on_each_simd_target([&] { check_optimum(table, Kernel::rbf, random, 0.5); });
}

TEST_CASE("an offset or a common scale changes no decision") {
  Random random{4};
  // Multiples of 1/64, so that the offset rounds nothing.
  const Table table = drawn_table(300, 3, [&] { return std::round(64 * random.normal()) / 64; });
  const Task task = task_on(table, Problem::classification, random);
  const auto decisions = [&](const SVC& svc, const Table& features) {
    return to_vector(decision_function(svc.fit(task.with_features(features)), features)[0].numbers());
  };
  const SVC rbf{.probability = false, .tol = 1e-9};
  const SVC linear{.kernel = Kernel::linear, .probability = false, .tol = 1e-9};
  CHECK(largest_gap(decisions(rbf, rescaled(table, 1, 1e9)), decisions(rbf, table)) < 1e-6);
  CHECK(largest_gap(decisions(rbf, rescaled(table, 1e100, 0)), decisions(rbf, table)) < 1e-6);
  CHECK(largest_gap(decisions(rbf, rescaled(table, 1e-100, 0)), decisions(rbf, table)) < 1e-6);
  CHECK(largest_gap(decisions(linear, rescaled(table, 1, 1e9)), decisions(linear, table)) < 1e-5);
}

TEST_CASE("the linear kernel converges on unscaled, collinear and separable columns") {
  Random random{5};
  const Task task = task_on(normal_table(2000, 4, random), Problem::classification, random);
  const Table& plain = task.features();
  const Table large = rescaled(plain, 1e6, 1e8);
  const Table mixed =
      plain.with("x0", large["x0"]).with("copy", large["x0"]).with("tiny", rescaled(plain, 1e-6, 0)["x1"]);
  for (const Table& features :
       {mixed, large, mixed.with("answer", rescaled(task.role_columns(), 1e4, 0)["y"])}) {
    WarningLog log;
    const ObserverScope scope{log};
    const auto svc = SVC{.kernel = Kernel::linear, .probability = false}.fit(task.with_features(features));
    CHECK(worst_violation(svc->support, task, decision_function(svc, features)[0].numbers(), 0) < 1e-3);
    CHECK(log.warnings() == Names{});
  }
}

TEST_CASE("the linear kernel converges on more columns than it factorises") {
  Random random{8};
  // Nearly collinear and unscaled, so that decomposition gives up.
  const Table few = normal_table(60, 3, random);
  std::size_t next = 0;
  const Table features = drawn_table(60, 1100, [&] {
    const std::size_t cell = next++;
    return 10 * few[cell / 60 % 3].numbers()[cell % 60] + 0.001 * random.normal();
  });
  const Task task = task_on(features, Problem::regression, random);
  const auto svr = SVR{.kernel = Kernel::linear}.fit(task);
  CHECK(worst_violation(svr->support, task, svr.outputs(features), 0.1) < 1e-3);
}

TEST_CASE("the linear kernel takes many rows and a column of 100,000 levels") {
  Random random{6};
  const Table features =
      normal_table(20'000, 2, random).with("user", random_one_hot(20'000, 100'000, random));
  const Task task = task_on(features, Problem::classification, random);
  const auto svc = SVC{.kernel = Kernel::linear, .probability = false}.fit(task);
  CHECK(worst_violation(svc->support, task, decision_function(svc, features)[0].numbers(), 0) < 1e-3);
}

TEST_CASE("a small cache gives the same optimum, and threads that share it change no bit") {
  Random random{7};
  const Task task = task_on(normal_table(1200, 70, random), Problem::classification, random);
  const auto fitted = [&](double cache_size, std::size_t threads) {
    const ThreadLimit limit{threads};
    return SVC{.tol = 1e-6, .cache_size = cache_size}.fit(task).predict_proba(task.features());
  };
  const Table evicting = fitted(6, 1);
  CHECK(evicting == fitted(6, 5));
  CHECK(largest_gap(evicting[0].numbers(), to_vector(fitted(200, 1)[0].numbers())) < 1e-4);
}
