#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/matrix.hpp>
#include <cauce/core/parallel.hpp>

namespace cauce {
namespace {

template <class Matrix>
Table table_over(const Matrix& matrix, const Names& names, const std::shared_ptr<const void>& owner) {
  const auto rows = static_cast<std::size_t>(matrix.rows());
  const auto count = static_cast<std::size_t>(matrix.cols());
  if (!names.empty() && names.size() != count) {
    throw DataError{"found {} names for a matrix of {} columns", names.size(), count};
  }
  std::vector<NamedColumn> columns(count);
  for (std::size_t j = 0; j < count; ++j) {
    columns[j].name = names.empty() ? 'x' + std::to_string(j) : names[j];
    const Array<typename Matrix::Scalar> cells{{matrix.data() + j * rows, rows}, owner};
    if constexpr (std::is_same_v<Matrix, Eigen::MatrixXf>) {
      columns[j].column = Column::of_floats(cells);
    } else {
      columns[j].column = Column::of_numbers(cells);
    }
  }
  return {std::move(columns), rows};
}

}  // namespace

Eigen::MatrixXd to_matrix(const Table& table) {
  require_dense(table);
  Eigen::MatrixXd matrix(table.rows(), table.feature_count());
  prefer_huge_pages(matrix.data(), matrix.size() * sizeof(double));

  // A thread takes whole columns, so that no two fault in the same page.
  std::vector<double*> starts{matrix.data()};
  for (const auto& [name, column] : table.columns()) {
    starts.push_back(starts.back() + column.feature_count() * table.rows());
  }
  parallel_for(table.columns().size(), matrix.size(), [&](std::size_t position) {
    constexpr std::size_t rows_per_block = 4096;
    const Table alone{table.columns()[position]};
    for (std::size_t begin = 0; begin < table.rows(); begin += rows_per_block) {
      const std::size_t end = std::min(table.rows(), begin + rows_per_block);
      write_column_major(alone, begin, end, starts[position] + begin, table.rows());
    }
  });
  return matrix;
}

Table view_matrix(const Eigen::MatrixXd& matrix, const Names& names) {
  return table_over(matrix, names, nullptr);
}

Table view_matrix(const Eigen::MatrixXf& matrix, const Names& names) {
  return table_over(matrix, names, nullptr);
}

Table to_table(Eigen::MatrixXd matrix, const Names& names) {
  const auto owned = std::make_shared<const Eigen::MatrixXd>(std::move(matrix));
  return table_over(*owned, names, owned);
}

}  // namespace cauce
