#pragma once

#include <cauce/core/ascii.hpp>

namespace cauce {

/// `cell` without spaces, tabs and no-break spaces at its ends.
inline std::string_view without_space_around(std::string_view cell) {
  constexpr std::string_view no_break_space = "\u00a0";
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trimmed(cell);
    if (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
    if (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  }
  return cell;
}

}  // namespace cauce
