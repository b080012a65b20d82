#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cauce {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = costs[j];
      costs[j] = std::min({replaced, costs[j] + 1, costs[j - 1] + 1});
    }
  }
  return costs.back();
}

}  // namespace

std::string Error::formatted(fmt::string_view message, fmt::format_args args) {
  return fmt::vformat(message, args);
}

std::string suggestion(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t letters_compared = 64;
  const std::string wanted = ascii_lower(name.substr(0, letters_compared));
  const std::string* nearest = nullptr;
  std::size_t distance_to_beat =
      std::min<std::size_t>((wanted.size() + 2) / 3, 3) + (wanted.size() > 1 ? 1 : 0);
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(wanted, ascii_lower(candidate.substr(0, letters_compared)));
    if (distance < distance_to_beat) {
      distance_to_beat = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return fmt::format("; did you mean '{}'?", *nearest);
  return known.empty() ? "; there are none" : "; the choices are " + quoted_list(known);
}

std::string quoted_list(std::span<const std::string> names, std::size_t most) {
  const auto shown = names.first(std::min(names.size(), most));
  std::string list = fmt::format("'{}'", fmt::join(shown, "', '"));
  if (shown.size() < names.size()) list += fmt::format(" and {} more", names.size() - shown.size());
  return list;
}

}  // namespace cauce
