#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/standard_pipelines.hpp>

#include <algorithm>
#include <array>

namespace cauce {
namespace {

Step no_features() { return Drop{}; }

/// Trees take missing cells and categories as they are.
Step dates_as_numbers() { return DateParts{}; }

Step scaled_numbers() {
  const Part impute{"impute", SimpleImputer{.strategy = Impute::median, .add_indicator = true}};
  const Part scale{"scale", StandardScaler{}};
  return ColumnTransformer{
      {"num", numeric_columns, Pipeline{impute, scale}},
      {"cat", category_columns,
       Pipeline{{"impute", SimpleImputer{.strategy = Impute::constant}}, {"encode", OneHotEncoder{}}}},
      {"time", timestamp_columns, Pipeline{{"parts", DateParts{}}, impute, scale}}};
}

struct Family {
  std::string_view name;
  std::string_view classifier;
  std::string_view regressor;
  Step (*preparation)();
};

constexpr std::array<Family, 9> families{{
    {"dummy", "DummyClassifier", "DummyRegressor", no_features},
    {"logistic", "LogisticRegression", "", scaled_numbers},
    {"ridge", "", "Ridge", scaled_numbers},
    {"knn", "KNeighborsClassifier", "KNeighborsRegressor", scaled_numbers},
    {"tree", "DecisionTreeClassifier", "DecisionTreeRegressor", dates_as_numbers},
    {"forest", "RandomForestClassifier", "RandomForestRegressor", dates_as_numbers},
    {"boosting", "HistGradientBoostingClassifier", "HistGradientBoostingRegressor", dates_as_numbers},
    {"svm", "SVC", "SVR", scaled_numbers},
    {"mlp", "MLPClassifier", "MLPRegressor", scaled_numbers},
}};

const Family& family_named(std::string_view name) {
  const auto* found = std::ranges::find(families, name, &Family::name);
  if (found != families.end()) return *found;
  throw OptionError{"there is no family of models '{}'{}", name, suggestion(name, family_names())};
}

}  // namespace

Names family_names() {
  Names names;
  for (const Family& family : families) names.emplace_back(family.name);
  return names;
}

std::string_view step_of_family(std::string_view family, Kind kind) {
  const Family& found = family_named(family);
  if (kind == Kind::transformer) return "";
  return kind == Kind::classifier ? found.classifier : found.regressor;
}

Step standard_pipeline(std::string_view family, Kind kind, const Registry& registry) {
  const std::string_view model = step_of_family(family, kind);
  if (model.empty()) throw OptionError{"the family '{}' has no {}", family, to_string(kind)};
  return Pipeline{{"prepare", family_named(family).preparation()}, {"model", registry.step(model)}};
}

}  // namespace cauce
