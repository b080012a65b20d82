#include <cauce/core/version.hpp>

namespace cauce {

std::string_view version() { return CAUCE_VERSION; }

}  // namespace cauce
