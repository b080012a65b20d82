/// Text helpers that ignore the locale.
///
///     const bool agrees = ascii_lower(trimmed(" Yes ")) == "yes";
#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cauce {

/// `letter` in lower case, if it is one of A to Z.
constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// `text` with A to Z in lower case.
inline std::string ascii_lower(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) letter = ascii_lower(letter);
  return lower;
}

/// `text` without spaces and tabs at its ends.
constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

/// The number that the whole of `text` spells, if it spells one that fits in T.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  if (error != std::errc{} || end != last) return std::nullopt;
  return number;
}

}  // namespace cauce
