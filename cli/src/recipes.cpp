#include "recipes.hpp"

#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>

#include <array>

namespace cauce::cli {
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

struct ModelKind {
  std::string_view name;
  std::string_view classifier;
  std::string_view regressor;
  Step (*preparation)();
};

constexpr std::array<ModelKind, 9> kinds{{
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

}  // namespace

Names kind_names() {
  Names names;
  for (const ModelKind& kind : kinds) names.emplace_back(kind.name);
  return names;
}

Recipe recipe_for(std::string_view kind, const Program& program) {
  const ModelKind& found = *std::ranges::find(kinds, kind, &ModelKind::name);
  const auto pipeline = [&](std::string_view model) -> std::optional<Step> {
    if (model.empty()) return std::nullopt;
    if (!program.steps.has_step(model)) program.on_unknown_step();
    return Pipeline{{"prepare", found.preparation()}, {"model", program.steps.step(model)}};
  };
  return {pipeline(found.classifier), pipeline(found.regressor)};
}

}  // namespace cauce::cli
