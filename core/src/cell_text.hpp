// How cells are spelled.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace cauce {

/// The shortest text that reads back as `value`. A whole number is spelled as an integer is.
std::string number_text(double value);

/// Room for any number's text.
using Digits = std::array<char, 32>;

/// `number_text`, written into `digits`.
std::string_view spell(double value, Digits& digits);
std::string_view spell(std::int64_t value, Digits& digits);

/// ISO 8601 in UTC, with the time and its fraction only where they are not zero.
std::string timestamp_text(std::int64_t microseconds);

}  // namespace cauce
