/// Between tables and Eigen matrices.
///
///     const Eigen::MatrixXd matrix = to_matrix(prepared);
///     const Table table = view_matrix(matrix, prepared.feature_names());
#pragma once

#include <cauce/core/table.hpp>

#include <Eigen/Core>

namespace cauce {

/// The table's features as a dense matrix, with NaN for missing. The columns must be numeric or one-hot.
Eigen::MatrixXd to_matrix(const Table& table);

/// A table that reads the matrix's own memory, which must outlive it unchanged. With no `names`, the columns
/// are x0, x1 and so on.
Table view_matrix(const Eigen::MatrixXd& matrix, const Names& names = {});
Table view_matrix(const Eigen::MatrixXf& matrix, const Names& names = {});
Table view_matrix(Eigen::MatrixXd&&, const Names& = {}) = delete;
Table view_matrix(Eigen::MatrixXf&&, const Names& = {}) = delete;

/// A table that owns the matrix.
Table to_table(Eigen::MatrixXd matrix, const Names& names = {});

}  // namespace cauce
