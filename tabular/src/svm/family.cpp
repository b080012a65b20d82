#include "families.hpp"

namespace cauce {

Registry with_svm(const Registry& registry) { return registry; }

}  // namespace cauce
