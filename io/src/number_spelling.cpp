#include "number_spelling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace cauce {
namespace {

using namespace std::string_view_literals;

constexpr std::array units{"%"sv, "$"sv, "€"sv, "£"sv, "¥"sv};
constexpr std::array spaces{" "sv, "\u00a0"sv, "\u202f"sv};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool has_leading_zero(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && is_digit(cell[1]);
}

/// Removes one of the choices from the front of `text`, and returns it.
template <class Choices>
std::string_view take_front(std::string_view& text, const Choices& choices) {
  const auto found =
      std::ranges::find_if(choices, [&](std::string_view each) { return text.starts_with(each); });
  if (found == choices.end()) return {};
  text.remove_prefix(found->size());
  return *found;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits{text.begin(), std::ranges::find_if_not(text, is_digit)};
  text.remove_prefix(digits.size());
  return digits;
}

/// The digits before the decimal mark, without the marks that group them.
std::string take_whole_part(std::string_view& text, char decimal) {
  std::string digits{take_digits(text)};
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return digits;
  std::string_view rest = text;
  const std::array marks{decimal == '.' ? ","sv : "."sv, "'"sv, "’"sv, spaces[0], spaces[1], spaces[2]};
  const std::array mark{take_front(rest, marks)};
  if (mark[0].empty()) return digits;

  // Groups of two, as in India's 12,34,567, count only if one of three follows.
  std::string pending;
  do {
    const std::string_view group = take_digits(rest);
    if (group.size() != 3 && (group.size() != 2 || mark[0] != ",")) break;
    pending += group;
    if (group.size() == 2) continue;
    digits += std::exchange(pending, {});
    text = rest;
  } while (!take_front(rest, mark).empty());
  return digits;
}

std::string take_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (take_front(rest, std::array{"e"sv, "E"sv}).empty()) return {};
  take_front(rest, std::array{"-"sv, "+"sv});
  if (take_digits(rest).empty()) return {};
  const std::string_view exponent = text.substr(0, text.size() - rest.size());
  text = rest;
  return std::string{exponent};
}

}  // namespace

bool is_missing_marker(std::string_view cell) {
  constexpr std::array markers{"na"sv,   "n/a"sv, "#n/a"sv, "n.a."sv, "<na>"sv, "nan"sv,
                               "-nan"sv, "nat"sv, "null"sv, "none"sv, "\\n"sv,  "?"sv,
                               "-"sv,    "--"sv,  "–"sv,    "—"sv,    "."sv};
  return cell.empty() || (cell.size() <= 4 && std::ranges::count(markers, ascii_lower(cell)) > 0);
}

bool is_digit_code(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, is_digit) &&
         (has_leading_zero(cell) || !parse_number<std::int64_t>(cell));
}

double plain_number(std::string_view cell, char decimal) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (has_leading_zero(cell)) return none;
  if (decimal == '.') return parse_number<double>(cell).value_or(none);
  std::array<char, 40> swapped{};
  if (cell.size() > swapped.size()) return none;
  std::ranges::transform(cell, swapped.begin(), [](char byte) {
    return byte == ',' ? '.' : byte == '.' ? ',' : byte;
  });
  return parse_number<double>({swapped.data(), cell.size()}).value_or(none);
}

std::optional<SpelledNumber> spelled_number(std::string_view cell, char decimal) {
  const bool is_bracketed = cell.starts_with('(') && cell.ends_with(')');  // An accountant's minus.
  if (is_bracketed) cell = cell.substr(1, cell.size() - 2);
  constexpr std::array signs{"+"sv, "-"sv, "−"sv};
  std::string_view sign = take_front(cell, signs);
  std::string_view unit = take_front(cell, units);
  if (!unit.empty()) take_front(cell, spaces);
  if (sign.empty()) sign = take_front(cell, signs);
  const bool is_negative = is_bracketed || (!sign.empty() && sign != "+");
  const double infinity = std::numeric_limits<double>::infinity() * (is_negative ? -1 : 1);
  if (std::isinf(parse_number<double>(cell).value_or(0))) return SpelledNumber{infinity, {}, unit};

  std::string plain = (is_negative ? "-" : "") + take_whole_part(cell, decimal);
  if (cell.starts_with(decimal)) {
    cell.remove_prefix(1);
    plain.append(".").append(take_digits(cell));
  }
  if (std::ranges::none_of(plain, is_digit)) return std::nullopt;
  std::string exponent = take_exponent(cell);
  take_front(cell, spaces);
  if (unit.empty()) unit = take_front(cell, units);
  if (!cell.empty() || (unit == "%" && !exponent.empty())) return std::nullopt;

  if (unit == "%") exponent = "e-2";
  plain += exponent;
  const double out_of_range = exponent.find('-') == std::string::npos ? infinity : 0;
  return SpelledNumber{parse_number<double>(plain).value_or(out_of_range), parse_number<std::int64_t>(plain),
                       unit};
}

}  // namespace cauce
