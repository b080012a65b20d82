#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/options.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace cauce {
namespace {

bool allows(const Range& range, const Value& value) {
  if (const auto* items = std::get_if<Value::List>(&value.variant())) {
    return std::ranges::all_of(*items, [&](const Value& item) { return allows(range, item); });
  }
  if (!std::holds_alternative<double>(value.variant()) &&
      !std::holds_alternative<std::int64_t>(value.variant())) {
    return true;
  }
  const auto number = value.as<double>();
  return std::isfinite(number) && (range.excludes_low ? number > range.low : number >= range.low) &&
         (range.excludes_high ? number < range.high : number <= range.high);
}

std::string in_words(const Range& range) {
  std::vector<std::string> limits;
  if (std::isfinite(range.low))
    limits.push_back(fmt::format("{} {}", range.excludes_low ? "above" : "at least", range.low));
  if (std::isfinite(range.high))
    limits.push_back(fmt::format("{} {}", range.excludes_high ? "below" : "at most", range.high));
  return fmt::to_string(fmt::join(limits, " and "));
}

std::size_t position_among(const std::vector<std::string>& choices, const Value& value) {
  const std::string word = to_string(value);
  const auto found = std::ranges::find(choices, ascii_lower(word));
  if (found == choices.end()) throw OptionError{"found '{}'; expected one of {}", word, quoted_list(choices)};
  return found - choices.begin();
}

}  // namespace

std::vector<Setting> Options::settings() const {
  std::vector<Setting> settings;
  for (const Entry& entry : entries_) {
    if (entry.choices.empty()) {
      settings.push_back({entry.name, entry.get(), in_words(entry.range), entry.help});
    } else {
      validate(entry);
      settings.push_back({entry.name, entry.choices[entry.get().as<std::size_t>()],
                          fmt::to_string(fmt::join(entry.choices, ", ")), entry.help});
    }
  }
  return settings;
}

void Options::set(std::string_view name, const Value& value) {
  const auto entry = std::ranges::find(entries_, name, &Entry::name);
  if (entry == entries_.end()) {
    std::vector<std::string> names(entries_.size());
    std::ranges::transform(entries_, names.begin(), &Entry::name);
    throw OptionError{"{} has no option '{}'{}", owner_, name, suggestion(name, names)};
  }
  try {
    entry->set(entry->choices.empty() ? value : Value(position_among(entry->choices, value)));
  } catch (const OptionError& error) {
    throw OptionError{"option '{}' of {}: {}", name, owner_, error.what()};
  }
  validate(*entry);
}

void Options::validate() const {
  for (const Entry& entry : entries_) validate(entry);
}

void Options::validate(const Entry& entry) const {
  const Range range = entry.choices.empty() ? entry.range : at_least(0).below(entry.choices.size());
  try {
    const Value value = entry.get();
    if (allows(range, value)) return;
    const std::string limits = in_words(range);
    throw OptionError{"found {}; expected a finite value{}{}", to_string(value), limits.empty() ? "" : ", ",
                      limits};
  } catch (const OptionError& error) {
    throw OptionError{"option '{}' of {}: {}", entry.name, owner_, error.what()};
  }
}

}  // namespace cauce
