#include "families.hpp"

namespace cauce {

Registry with_fitted_networks(const Registry& registry) { return registry; }

}  // namespace cauce
