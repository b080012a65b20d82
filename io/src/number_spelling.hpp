// The ways that people write a number. `decimal` is the decimal mark, '.' or ','.
#pragma once

#include <cauce/core/ascii.hpp>

#include <cstdint>

namespace cauce {

/// Whether the cell, among numbers or dates, stands for none: it is empty, or NA, null, "-" and the like.
bool is_missing_marker(std::string_view cell);

/// Whether the cell is all digits but no quantity: it has a leading zero, or is too long for 64 bits.
bool is_digit_code(std::string_view cell);

/// The value of a number as a program writes one. It has no leading zero.
std::optional<double> plain_number(std::string_view cell, char decimal);

struct SpelledNumber {
  double value;
  std::optional<std::int64_t> whole;  // If it is written without a fraction.
  std::string_view unit;              // "%", a currency sign, or nothing.
};

/// Any number, with or without a sign, thousands marks and a unit. 12% is 0.12.
std::optional<SpelledNumber> spelled_number(std::string_view cell, char decimal);

}  // namespace cauce
