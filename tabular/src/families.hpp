// Each family of steps lists its own members for builtin_steps().
#pragma once

#include <cauce/core/registry.hpp>

namespace cauce {

Registry with_preprocessing(const Registry& registry);
Registry with_linear_models(const Registry& registry);
Registry with_trees(const Registry& registry);
Registry with_neighbors(const Registry& registry);
Registry with_svm(const Registry& registry);
Registry with_wrappers(const Registry& registry);
Registry with_fitted_networks(const Registry& registry);
Registry with_fitted_searches(const Registry& registry);
Registry with_imported_steps(const Registry& registry);

}  // namespace cauce
