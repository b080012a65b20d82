#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/dummy.hpp>

#include "families.hpp"

namespace cauce {

const Registry& builtin_steps() {
  static const Registry registry =
      with_fitted_networks(with_trees(Registry{}.with<Pipeline, DummyClassifier, DummyRegressor>()));
  return registry;
}

}  // namespace cauce
