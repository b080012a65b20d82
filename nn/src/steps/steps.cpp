#include <cauce/nn/mlp.hpp>
#include <cauce/nn/steps.hpp>
#include <cauce/tabular/builtin_steps.hpp>

namespace cauce {

const Registry& nn_steps() {
  static const Registry registry = builtin_steps().with<MLPClassifier, MLPRegressor, MLPTransformer>();
  return registry;
}

}  // namespace cauce
