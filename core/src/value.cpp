#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/value.hpp>

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <utility>

namespace cauce {
namespace {

[[noreturn]] void refuse(const Value& value, std::string_view expected) {
  throw OptionError{"found '{}'; expected {}", to_string(value), expected};
}

std::string spelled(std::monostate) { return "none"; }

std::string spelled(const Value::List& items) {
  std::string text;
  for (const Value& item : items) text += (&item == items.data() ? "" : ",") + to_string(item);
  return text;
}

std::string spelled(const auto& scalar) { return fmt::to_string(scalar); }

}  // namespace

bool Value::operator==(const Value& other) const { return variant_ == other.variant_; }

void Value::require_signed_range(std::uint64_t number) {
  if (std::in_range<std::int64_t>(number)) return;
  throw OptionError{"found {}; expected a whole number below 2^63", number};
}

bool Value::spells_none() const { return ascii_lower(to_string(*this)) == "none"; }

bool Value::as_boolean() const {
  const std::string word = ascii_lower(to_string(*this));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  refuse(*this, "true or false");
}

std::int64_t Value::as_integer(std::int64_t lowest, std::uint64_t highest) const {
  const std::string text = to_string(*this);
  std::optional<std::int64_t> whole = parse_number<std::int64_t>(text);
  if (const auto number = parse_number<double>(text); !whole && number) {
    if (std::abs(*number) < 0x1p53 && *number == std::trunc(*number))
      whole = static_cast<std::int64_t>(*number);
  }
  if (!whole) refuse(*this, "a whole number");
  if (*whole < lowest) refuse(*this, fmt::format("a whole number, at least {}", lowest));
  if (std::cmp_greater(*whole, highest)) refuse(*this, fmt::format("a whole number, at most {}", highest));
  return *whole;
}

double Value::as_number() const {
  if (const auto number = parse_number<double>(to_string(*this))) return *number;
  refuse(*this, "a number");
}

std::string Value::as_text() const {
  if (is_none() || std::holds_alternative<List>(variant_)) refuse(*this, "a text");
  return to_string(*this);
}

Value::List Value::as_list() const {
  if (const auto* items = std::get_if<List>(&variant_)) return *items;
  if (spells_none()) return {};
  const std::string text = to_string(*this);
  List items;
  for (const auto item : std::views::split(text, ','))
    items.emplace_back(trimmed({item.begin(), item.end()}));
  return items;
}

std::string to_string(const Value& value) {
  return std::visit([](const auto& held) { return spelled(held); }, value.variant());
}

}  // namespace cauce
