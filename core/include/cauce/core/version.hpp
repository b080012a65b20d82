/// The library's version.
///
///     fmt::print("cauce {}\n", version());
#pragma once

#include <string_view>

namespace cauce {

/// The version as "major.minor.patch".
std::string_view version();

}  // namespace cauce
