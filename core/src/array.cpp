#include <cauce/core/array.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <limits>
#include <new>

namespace cauce {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

void* detail::allocate(std::size_t count, std::size_t item_bytes) {
  if (count == 0) return nullptr;
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / item_bytes) throw std::bad_alloc{};
  const std::size_t wanted = count * item_bytes;
  // Rounding up to huge pages wastes at most a third of a block this large.
  const std::size_t alignment = wanted >= huge_page * 3 / 2 ? huge_page : 64;
  const std::size_t bytes = (wanted + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc{};
  prefer_huge_pages(memory, bytes);
  return memory;
}

}  // namespace cauce
