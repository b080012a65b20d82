#include "families.hpp"

namespace cauce {

Registry with_neighbors(const Registry& registry) { return registry; }

}  // namespace cauce
