// What a reader refuses. docs/reading.md lists the same.
#pragma once

#include <cstddef>

namespace cauce {

inline constexpr std::size_t max_columns = 1'000'000;
inline constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
/// In JSON Lines, where a row need not spell its missing cells.
inline constexpr std::size_t max_cells_per_byte = 100;

}  // namespace cauce
