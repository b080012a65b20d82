#include "families.hpp"

namespace cauce {

Registry with_trees(const Registry& registry) { return registry; }

}  // namespace cauce
