#include "datasets/row_copy.hpp"

#include <algorithm>
#include <cstring>

namespace cauce {
namespace {

template <std::size_t Bytes>
void copy_items(const std::byte* source, std::span<const std::size_t> rows, std::byte* out) {
  for (std::size_t i = 0; i < rows.size(); ++i) std::memcpy(out + i * Bytes, source + rows[i] * Bytes, Bytes);
}

}  // namespace

void copy_blocks(const std::byte* source, std::size_t row_bytes, std::size_t block_bytes,
                 std::span<const std::size_t> rows, std::byte* out) {
  if (block_bytes == row_bytes && row_bytes == 4) return copy_items<4>(source, rows, out);
  if (block_bytes == row_bytes && row_bytes == 8) return copy_items<8>(source, rows, out);

  constexpr std::size_t bytes_ahead = 8192;
  const std::size_t ahead = std::min(rows.size(), std::clamp<std::size_t>(bytes_ahead / block_bytes, 2, 64));
  const auto prefetch = [&](std::size_t i) {
    const std::byte* block = source + rows[i] * row_bytes;
    prefetch_block(block, block_bytes);
    __builtin_prefetch(block + block_bytes - 1);
  };
  for (std::size_t i = 0; i < ahead; ++i) prefetch(i);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + ahead < rows.size()) prefetch(i + ahead);
    std::memcpy(out + i * block_bytes, source + rows[i] * row_bytes, block_bytes);
  }
}

}  // namespace cauce
