// The ways that people write a number. `decimal` is the decimal mark, '.' or ','.
#pragma once

#include <cauce/core/ascii.hpp>

#include <array>
#include <cstdint>
#include <limits>

namespace cauce {

/// Whether the cell, among numbers or dates, stands for none: it is empty, or NA, null, "-" and the like.
bool is_missing_marker(std::string_view cell);

/// Whether the cell is all digits but no quantity: it has a leading zero, or is too long for 64 bits.
bool is_digit_code(std::string_view cell);

/// The value of a number as a program writes one, with no leading zero; otherwise NaN.
double plain_number(std::string_view cell, char decimal);

/// The same, faster, for at most 15 digits and no exponent; otherwise NaN. The digits and the power of ten
/// are then exact, so their quotient is rightly rounded.
inline double short_number(std::string_view cell, char decimal) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  const std::size_t is_negative = cell.starts_with('-');
  cell.remove_prefix(is_negative);
  if (cell.empty() || cell.size() > powers.size()) return none;
  if (cell.size() > 1 && cell[1] != decimal && cell[0] == '0') return none;

  std::int64_t digits = 0;
  std::size_t end = 0;
  const auto read_digits = [&] {
    for (; end < cell.size() && static_cast<unsigned char>(cell[end] - '0') < 10; ++end)
      digits = 10 * digits + (cell[end] - '0');
  };
  read_digits();
  if (end == 0) return none;
  end += end < cell.size() && cell[end] == decimal;
  const std::size_t fraction_begin = end;
  read_digits();
  // Signs come at random, so a branch on them would often be mispredicted.
  return end == cell.size() ? digits / powers[end - fraction_begin] * (1 - 2.0 * is_negative) : none;
}

struct SpelledNumber {
  double value;
  std::optional<std::int64_t> whole;  // If it is written without a fraction.
  std::string_view unit;              // "%", a currency sign, or nothing.
};

/// Any number, with or without a sign, thousands marks and a unit. 12% is 0.12.
std::optional<SpelledNumber> spelled_number(std::string_view cell, char decimal);

}  // namespace cauce
