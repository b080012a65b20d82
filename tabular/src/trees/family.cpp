#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/forest.hpp>

#include "families.hpp"

namespace cauce {

Registry with_trees(const Registry& registry) {
  return registry.with<DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier,
                       RandomForestRegressor, ExtraTreesClassifier, ExtraTreesRegressor,
                       HistGradientBoostingClassifier, HistGradientBoostingRegressor>();
}

}  // namespace cauce
