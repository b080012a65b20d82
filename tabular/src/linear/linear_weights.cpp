#include <cauce/core/parallel.hpp>
#include <cauce/tabular/linear.hpp>

#include <algorithm>

#include "design.hpp"
#include "linear_row.hpp"

namespace cauce {
namespace {

/// The rows' outputs. With `as_probabilities`, a lone score is the second of two classes, and the first's is
/// 0.
Array<double> outputs_of(const LinearWeights& weights, const Table& table, bool as_probabilities) {
  const Design design{table, false};
  const std::size_t scores = weights.intercepts.size();
  const std::size_t outputs = as_probabilities ? std::max<std::size_t>(scores, 2) : scores;
  std::vector<double> directions;
  for (std::size_t score = 0; score < scores; ++score) {
    for (const auto& numeric : design.numeric)
      directions.push_back(weights.coefficients[score * design.width() + numeric.feature]);
  }

  Buffer<double> cells{outputs * table.rows()};
  const std::size_t block_rows = std::min(Design::block_rows(design.dense_count()), table.rows());
  const std::size_t run_rows = block_rows * (1 + 256 / (table.columns().size() + outputs));
  parallel_blocks(table.rows(), std::max<std::size_t>(run_rows, 1), [&](std::size_t first, std::size_t last) {
    const ColumnBlock scratch{design.dense_count(), block_rows};
    std::vector<const double*> starts(design.dense_count());
    std::vector<double*> out(outputs);
    for (std::size_t begin = first; begin < last; begin += block_rows) {
      const std::size_t rows = std::min(block_rows, last - begin);
      for (std::size_t k = 0; k < outputs; ++k) out[k] = &cells[k * table.rows() + begin];
      const Scores free_scores = std::span{out}.last(scores);
      design.load(begin, rows, scratch, starts);
      project_columns(starts, rows, directions.data(), weights.intercepts.data(), free_scores);
      for (const Design::OneHot& one_hot : design.one_hot) {
        const Code* codes = one_hot.column.codes().data() + begin;
        for (std::size_t k = 0; k < scores; ++k) {
          const double* levels = weights.coefficients.data() + k * design.width() + one_hot.feature;
          for (std::size_t row = 0; row < rows; ++row)
            free_scores[k][row] += codes[row] == missing_code ? 0 : levels[codes[row]];
        }
      }
      if (outputs > scores) std::fill_n(out[0], rows, 0);
      if (as_probabilities) softmax(out, rows);
    }
  });
  return cells;
}

std::size_t score_count(const Signature& signature) {
  return signature.classes.size() > 2 ? signature.classes.size() : 1;
}

}  // namespace

Array<double> LinearWeights::predict(const Table& table) const { return outputs_of(*this, table, false); }

Array<double> LogisticRegression::Learned::predict(const Table& table) const {
  return outputs_of(*this, table, true);
}

void LinearWeights::plan_row(RowPlan& plan) const {
  plan.give(plan_scores(plan, *this));
  plan.explain_by(linear_explainer(plan, *this));
}

void LogisticRegression::Learned::plan_row(RowPlan& plan) const {
  std::vector<double*> classes;
  if (intercepts.size() == 1) classes.push_back(plan.room(1).data());
  for (double& score : plan_scores(plan, *this)) classes.push_back(&score);
  plan.add([classes, is_lone = intercepts.size() == 1] {
    if (is_lone) *classes[0] = 0;
    softmax(classes, 1);
  });
  for (const double* probability : classes) plan.give(CellRef{.number = probability});
  plan.explain_by(linear_explainer(plan, *this));
}

Table LinearWeights::statistics(const Signature& signature) const {
  Names names = signature.inputs.feature_names();
  const std::size_t features = names.size();
  names.emplace_back("(intercept)");
  std::vector<NamedColumn> columns{{"feature", Column::of_names(names)}};
  const std::span<const std::string> labels = signature.classes.names().levels();
  for (std::size_t score = 0; score < intercepts.size(); ++score) {
    columns.push_back(
        {labels.empty() ? "coefficient" : "coefficient_" + labels.last(intercepts.size())[score],
         concat(Column::of_numbers(coefficients.slice(score * features, features)),
                Column::of_numbers({intercepts[score]}))});
  }
  return Table{std::move(columns)};
}

void LinearWeights::save(ArchiveWriter& archive) const {
  archive.put_array("coefficients", coefficients,
                    {std::ssize(intercepts), std::ssize(coefficients) / std::ssize(intercepts)});
  archive.put_array("intercepts", intercepts);
}

LinearWeights LinearWeights::load(const ArchiveReader& archive, const Signature& signature) {
  return {archive.finite_array("coefficients", score_count(signature) * signature.inputs.feature_count()),
          archive.finite_array("intercepts", score_count(signature))};
}

LogisticRegression::Learned LogisticRegression::Learned::load(const ArchiveReader& archive,
                                                              const Signature& signature) {
  return {LinearWeights::load(archive, signature)};
}

}  // namespace cauce
