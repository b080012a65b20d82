// The rows that an SVM is fitted on, and what SVC and SVR share in fitting.
#pragma once

#include "svm/problem.hpp"

namespace cauce {

/// Rows with equal cells as one. That changes no optimum, spares the solver pairs that it cannot tell apart,
/// and makes a whole weight the very same problem as repeating the row.
struct DistinctRows {
  /// Compares the features and `labels`, whose columns are numeric or have codes.
  DistinctRows(const Table& features, const std::vector<Column>& labels);

  /// For each distinct row, the total of its rows' weights, or with none, their number.
  std::vector<double> totals(std::span<const double> weights) const;

  Rows firsts;        ///< Where each distinct row first occurs.
  Indices positions;  ///< For each row, its place among the distinct ones.
};

/// The kernel options of SVC and SVR.
struct KernelOptions {
  Kernel kernel;
  Value gamma;
  double coef0;
  int degree;
};

/// A task's distinct rows, as points.
struct TrainingSet {
  TrainingSet(const Task& task, const std::vector<Column>& labels, const KernelOptions& options);

  std::size_t size() const { return copies.size(); }

  DistinctRows distinct;
  Table features;
  Array<std::size_t> source_rows;
  std::vector<double> copies;  ///< Each one's total weight in the task.
  KernelFunction kernel;
  KernelPoints points;
};

/// Declares the options that SVC and SVR share.
template <class S>
void declare_svm_options(S& step, Options& options) {
  options.add("C", step.C, above(0), "The cost of errors; less gives a smoother function");
  options.add("kernel", step.kernel, {"linear", "rbf", "poly"}, "How alike two rows are");
  options.add("degree", step.degree, at_least(1).up_to(100), "The degree of the poly kernel");
  options.add("gamma", step.gamma, above(0),
              "The scale of the rbf and poly kernels: scale, auto or a number");
  options.add("coef0", step.coef0, "The constant of the poly kernel");
  options.add("tol", step.tol, above(0), "The largest violation of optimality that is accepted");
  options.add("cache_size", step.cache_size, at_least(0), "The most megabytes of kernel rows that are kept");
  options.add("max_iter", step.max_iter, at_least(1),
              "The most steps of the solver; none picks a generous limit");
}

/// The bound on a row's factor. Throws DataError if it is out of the range that can be computed with.
double factor_bound(double cost, double weight);

/// Warns if any of the solutions fell short.
void warn_unless_converged(std::string_view step_name, std::span<const Solution> solutions);

}  // namespace cauce
