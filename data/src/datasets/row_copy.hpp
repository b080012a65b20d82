// Copies of scattered memory, which wait on cache misses unless they ask for it ahead.
#pragma once

#include <cstddef>
#include <span>

namespace cauce {

/// Copies `block_bytes` from the start of each listed row of `source`, one block after another, to `out`.
void copy_blocks(const std::byte* source, std::size_t row_bytes, std::size_t block_bytes,
                 std::span<const std::size_t> rows, std::byte* out);

/// Asks for the start of a block that is about to be read. The processor's own prefetcher finds the rest.
inline void prefetch_block(const void* start, std::size_t bytes, std::size_t most = 1024) {
  constexpr std::size_t line = 64;
  for (std::size_t offset = 0; offset < bytes && offset < most; offset += line) {
    __builtin_prefetch(static_cast<const std::byte*>(start) + offset, 0, 2);
  }
}

}  // namespace cauce
