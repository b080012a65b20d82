#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/dummy.hpp>

#include "families.hpp"

namespace cauce {

const Registry& builtin_steps() {
  static const Registry registry = [] {
    Registry steps = Registry{}.with<Pipeline, DummyClassifier, DummyRegressor>();
    for (const auto with_family :
         {with_preprocessing, with_linear_models, with_trees, with_neighbors, with_svm, with_wrappers,
          with_fitted_networks, with_fitted_searches, with_imported_steps})
      steps = with_family(steps);
    return steps;
  }();
  return registry;
}

}  // namespace cauce
