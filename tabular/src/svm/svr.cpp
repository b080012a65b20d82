#include <cauce/tabular/svm.hpp>

#include "svm/support_vectors.hpp"

namespace cauce {

void SVR::declare(Options& options) {
  declare_svm_options(*this, options);
  options.add("epsilon", epsilon, at_least(0), "An error up to this size costs nothing");
}

SVR::Learned SVR::learn(const Task& task) const {
  const TrainingSet set{task, {task.target()}, {kernel, gamma, coef0, degree}};
  const Array<double> targets = gather(task.target().numbers(), set.distinct.firsts);
  // Centred targets keep their digits, and small ones need a tolerance as small.
  const auto [low, high] = std::ranges::minmax(targets);
  const double middle = low / 2 + high / 2;
  const double tolerance = high > low ? tol * std::min(1.0, high / 2 - low / 2) : tol;

  DualProblem problem;
  problem.epsilon = epsilon;
  for (Index row = 0; row < set.size(); ++row) {
    const double bound = factor_bound(C, set.copies[row]);
    problem.add(row, targets[row] - middle, -bound, bound);
  }
  Solution solution = solve(set.points, kernel, problem, {tolerance, max_iter, cache_size * 1e6});
  solution.intercept += middle;
  warn_unless_converged(name, {&solution, 1});
  return {collect_support(set, {}, 1, {&solution, 1})};
}

Array<double> SVR::Learned::predict(const Table& table) const {
  Buffer<double> predictions{table.rows()};
  visit_decisions(support, table, [&](const DecisionBlock& block) {
    std::copy_n(block.values, block.rows, &predictions[block.first_row]);
  });
  return predictions;
}

void SVR::Learned::plan_row(RowPlan& plan) const {
  plan.give(CellRef{.number = plan_decisions(support, plan).values});
}

Table SVR::Learned::statistics(const Signature& /*signature*/) const {
  if (support.kernel.kind == Kernel::linear) return linear_statistics(support, {"coefficient"});
  return {{"support_vectors", Column::of_integers({static_cast<std::int64_t>(support.vectors.rows())})}};
}

void SVR::Learned::save(ArchiveWriter& archive) const { save_support(support, archive); }

SVR::Learned SVR::Learned::load(const ArchiveReader& archive, const Signature& signature) {
  return {load_support(archive, signature)};
}

}  // namespace cauce
