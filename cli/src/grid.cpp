#include "grid.hpp"

#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <ranges>

namespace cauce::cli {
namespace {

Names pieces_of(std::string_view text, char separator) {
  Names pieces;
  for (const auto piece : std::views::split(text, separator))
    pieces.emplace_back(trimmed({piece.begin(), piece.end()}));
  return pieces;
}

std::optional<Domain> range_in(std::string_view text) {
  const Names pieces = pieces_of(text, ':');
  const Names ranges{"uniform", "log_uniform", "integers"};
  if (pieces.size() < 2 || std::ranges::count(ranges, pieces[0]) == 0) return std::nullopt;
  if (pieces.size() != 3) throw OptionError{"--grid has '{}'; expected {}:LOW:HIGH", text, pieces[0]};
  const Value low = pieces[1];
  const Value high = pieces[2];
  if (pieces[0] == "integers") return integers(low.as<int>(), high.as<int>());
  return (pieces[0] == "uniform" ? uniform : log_uniform)(low.as<double>(), high.as<double>());
}

Choice value_in(const std::string& text) {
  if (const auto whole = parse_number<std::int64_t>(text)) return *whole;
  if (const auto number = parse_number<double>(text)) return *number;
  return text;
}

}  // namespace

Grid grid_of(const Names& arguments, const Step& estimator, const Registry& registry) {
  const std::vector<Setting> options = estimator.options();
  Grid grid;
  for (const std::string_view argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string_view::npos) throw OptionError{"--grid has '{}'; expected PATH=A,B", argument};
    const std::string path{argument.substr(0, equals)};
    const std::string_view text = argument.substr(equals + 1);
    const bool is_option = std::ranges::count(options, path, &Setting::name) > 0;
    std::vector<Choice> choices;
    // Semicolons part values that have commas of their own, such as lists of layers.
    for (const std::string& piece : pieces_of(text, text.find(';') != std::string_view::npos ? ';' : ','))
      choices.push_back(!is_option && registry.has_step(piece) ? registry.step(piece) : value_in(piece));
    grid.push_back({path, range_in(text).value_or(std::move(choices))});
  }
  return grid;
}

}  // namespace cauce::cli
