#include "numpy_random.hpp"

#include <cauce/core/error.hpp>

#include <bit>
#include <numeric>

namespace cauce {

NumpyRandom::NumpyRandom(Seed seed) : engine_{seed} {
  if (!std::in_range<std::uint32_t>(seed))
    throw OptionError{"a split's seed is {}; expected less than 2^32", seed};
}

void NumpyRandom::shuffle(std::span<std::size_t> items) {
  if (!std::in_range<std::uint32_t>(items.size())) throw DataError{"a split takes fewer than 2^32 rows"};
  for (std::size_t left = items.size(); left > 1; --left) {
    const std::size_t mask = std::bit_ceil(left) - 1;
    std::size_t pick = engine_() & mask;
    while (pick >= left) pick = engine_() & mask;
    std::swap(items[left - 1], items[pick]);
  }
}

Rows NumpyRandom::permutation(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  shuffle(rows);
  return rows;
}

}  // namespace cauce
