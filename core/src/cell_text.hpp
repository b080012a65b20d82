// How cells are spelled.
#pragma once

#include <cstdint>
#include <string>

namespace cauce {

/// The shortest text that reads back as `value`. A whole number is spelled as an integer is.
std::string number_text(double value);

/// ISO 8601 in UTC, with the time and its fraction only where they are not zero.
std::string timestamp_text(std::int64_t microseconds);

}  // namespace cauce
