#include <cauce/tabular/svm.hpp>

#include "families.hpp"

namespace cauce {

Registry with_svm(const Registry& registry) { return registry.with<SVC, SVR>(); }

}  // namespace cauce
