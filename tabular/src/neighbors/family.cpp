#include <cauce/tabular/neighbors.hpp>

#include "families.hpp"

namespace cauce {

Registry with_neighbors(const Registry& registry) {
  return registry.with<KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors>();
}

}  // namespace cauce
