// Builds, stores and evaluates what an SVM learns.
#pragma once

#include <cauce/core/row_plan.hpp>

#include "svm/training_set.hpp"

namespace cauce {

/// The two classes of a decision value.
struct ClassPair {
  std::size_t first;
  std::size_t second;
};

/// The pairs in their order. A regressor counts as one class, which is paired with itself.
std::vector<ClassPair> class_pairs(std::size_t class_count);

/// Joins the solutions of all pairs. `labels` has each point's class, and is empty for a regressor.
SupportVectors collect_support(const TrainingSet& set, std::span<const Code> labels, std::size_t class_count,
                               std::span<const Solution> solutions);

/// The decision values of some consecutive rows.
struct DecisionBlock {
  std::size_t first_row;
  std::size_t rows;
  const double* values;

  double at(std::size_t row, std::size_t pair) const { return values[pair * padded(rows) + row]; }
};

/// For each class, how many pairs it wins in a row.
void count_votes(const DecisionBlock& block, std::size_t row, std::span<const ClassPair> pairs,
                 std::vector<int>& votes);

/// Calls `visit` on blocks that cover the table, from several threads at once.
void visit_decisions(const SupportVectors& support, const Table& table,
                     const std::function<void(const DecisionBlock&)>& visit);

/// Plans one row's decision values, and returns where they will be.
DecisionBlock plan_decisions(const SupportVectors& support, RowPlan& plan);

/// The linear kernel's weights by feature, then the intercept, with a column for each of `names`.
Table linear_statistics(const SupportVectors& support, const Names& names);

void save_support(const SupportVectors& support, ArchiveWriter& archive);
SupportVectors load_support(const ArchiveReader& archive, const Signature& signature);

}  // namespace cauce
