#include <cauce/core/matrix.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

Work prepare(const Input& input) {
  const ColumnTransformer step{
      {"num", numeric_columns,
       Pipeline{SimpleImputer{.strategy = Impute::median, .add_indicator = true}, StandardScaler{}}},
      {"cat", category_columns, Pipeline{SimpleImputer{.strategy = Impute::constant}, OneHotEncoder{}}}};
  const auto matrix = std::make_shared<Eigen::MatrixXd>();
  return {[=, table = task_of(input, "train").features()] {
            matrix->resize(0, 0);
            *matrix = to_matrix(step.fit_transform(unexamined(table)).output.features());
          },
          [=] { return Quality{{"columns", matrix->cols()}, {"mean_size", matrix->cwiseAbs().mean()}}; }};
}

const Case prepare_case{"prepare", prepare};

}  // namespace
}  // namespace cauce::bench
