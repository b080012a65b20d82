/// The memory behind columns and learned values: fill a Buffer once, then share it as an Array.
///
///     Buffer<double> squares{3};
///     for (std::size_t i = 0; i < 3; ++i) squares[i] = i * i;
///     const Array<double> shared = std::move(squares);
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace cauce {

/// Asks the system to back a large, still untouched region with huge pages, which makes first writes and
/// random reads several times cheaper.
void prefer_huge_pages(void* start, std::size_t bytes);

namespace detail {
void* allocate(std::size_t count, std::size_t item_bytes);
struct Free {
  void operator()(void* memory) const { std::free(memory); }
};
}  // namespace detail

/// Writable, uninitialised memory with one owner, aligned to 64 bytes.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer() = default;
  /// Allocates `size` items and leaves them unset.
  explicit Buffer(std::size_t size)
      : data_{static_cast<T*>(detail::allocate(size, sizeof(T)))}, size_{size} {}

  /// The usual accessors of a contiguous range.
  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t i) const { return data()[i]; }

  /// The `count` items from `offset` on.
  std::span<T> span(std::size_t offset, std::size_t count) const { return {data() + offset, count}; }

 private:
  std::unique_ptr<T, detail::Free> data_;
  std::size_t size_ = 0;
};

/// Immutable items in shared memory. Copies and slices are cheap and keep the memory alive.
template <class T>
class Array {
 public:
  using value_type = T;

  Array() = default;
  /// Takes over a buffer or a vector.
  Array(Buffer<T>&& items) { adopt(std::move(items)); }
  Array(std::vector<T> items) { adopt(std::move(items)); }
  /// Views `items`, which `owner` keeps alive. With no owner, the caller must.
  Array(std::span<const T> items, std::shared_ptr<const void> owner)
      : items_{items}, owner_{std::move(owner)} {}

  /// The usual accessors of a contiguous range.
  const T* data() const { return items_.data(); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](std::size_t i) const { return items_[i]; }

  /// The `count` items from `offset` on, without copying.
  Array slice(std::size_t offset, std::size_t count) const { return {items_.subspan(offset, count), owner_}; }
  /// What keeps the memory alive.
  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  template <class Container>
  void adopt(Container items) {
    auto owner = std::make_shared<const Container>(std::move(items));
    items_ = {owner->data(), owner->size()};
    owner_ = std::move(owner);
  }

  std::span<const T> items_;
  std::shared_ptr<const void> owner_;
};

/// Row positions, counted from 0.
using Rows = std::vector<std::size_t>;

/// The items at `rows`, in that order. The positions must be valid.
template <class T>
Array<T> gather(const Array<T>& items, std::span<const std::size_t> rows) {
  Buffer<T> picked{rows.size()};
  for (std::size_t i = 0; i < rows.size(); ++i) picked[i] = items[rows[i]];
  return picked;
}

}  // namespace cauce
