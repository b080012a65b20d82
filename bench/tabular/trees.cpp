#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/forest.hpp>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

/// The case that times the classifier or the regressor, as the shape asks.
Case either(std::string name, Work (*timing)(const Step&, const Input&), const Step& classifier,
            const Step& regressor) {
  return {std::move(name), [=](const Input& input) {
            const bool is_regression = input.shape.contains("classes") && input.shape.at("classes") == 0;
            return timing(is_regression ? regressor : classifier, input);
          }};
}

const HistGradientBoostingClassifier boosted_classifier{.early_stopping = EarlyStopping::off};
const HistGradientBoostingRegressor boosted_regressor{.early_stopping = EarlyStopping::off};

const Case cases[] = {either("tree", fitting, DecisionTreeClassifier{}, DecisionTreeRegressor{}),
                      either("forest", fitting, RandomForestClassifier{}, RandomForestRegressor{}),
                      either("forest-predict", predicting, RandomForestClassifier{}, RandomForestRegressor{}),
                      either("extra-trees", fitting, ExtraTreesClassifier{}, ExtraTreesRegressor{}),
                      either("boosting", fitting, boosted_classifier, boosted_regressor),
                      either("boosting-predict", predicting, boosted_classifier, boosted_regressor)};

}  // namespace
}  // namespace cauce::bench
