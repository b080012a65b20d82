// The service table, split and prepared as its reference figures assume.
#pragma once

#include <cauce/core/pipeline.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/split.hpp>

#include "helpers.hpp"

namespace cauce::testing {

struct Service {
  Task all{read_csv(source_path("datasets/service.csv")), {.target = "incidencia"}};
  TrainTest first_split = train_test_split(all, {.test_size = 0.4, .seed = 42});
  TrainTest second_split = train_test_split(first_split.test, {.test_size = 0.5, .seed = 42});
  const Task& train = first_split.train;
  const Task& validation = second_split.train;
  const Task& test = second_split.test;

  ColumnTransformer prepare{
      {"num", numeric_columns,
       Pipeline{SimpleImputer{.strategy = Impute::median, .add_indicator = true}, StandardScaler{}}},
      {"cat",
       {"canal", "segmento"},
       Pipeline{SimpleImputer{.strategy = Impute::constant, .fill_value = "ausente"}, OneHotEncoder{}}}};
};

}  // namespace cauce::testing
