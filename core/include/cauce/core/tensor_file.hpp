/// The one reader and writer of safetensors files.
///
///     TensorFile file;
///     file.tensors["weight"] = StoredTensor::of(Array<float>{weights}, {16, 13});
///     file.write("weights.safetensors");
#pragma once

#include <cauce/core/array.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cauce {

/// The element types of a safetensors file.
enum class DType { boolean, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64 };

/// The type's name in the file, such as "F32".
std::string_view to_string(DType type);

/// The size of one element, in bytes.
std::size_t element_size(DType type);

/// The element type that stands for the arithmetic type T.
template <class T>
  requires std::is_arithmetic_v<T>
constexpr DType dtype_of() {
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return DType::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::f32 : DType::f64;
  if (sizeof(T) == 1) return is_signed ? DType::i8 : DType::u8;
  if (sizeof(T) == 2) return is_signed ? DType::i16 : DType::u16;
  if (sizeof(T) == 4) return is_signed ? DType::i32 : DType::u32;
  return is_signed ? DType::i64 : DType::u64;
}

/// A row-major array of any element type. The bytes of one read from a file are aligned for that type.
struct StoredTensor {
  DType dtype = DType::f32;
  std::vector<std::int64_t> shape = {};
  Array<std::byte> bytes = {};

  /// Shares `items` under `shape`, which by default has one dimension.
  template <class T>
  static StoredTensor of(const Array<T>& items, std::vector<std::int64_t> shape = {}) {
    if (shape.empty()) shape = {static_cast<std::int64_t>(items.size())};
    return {dtype_of<T>(), std::move(shape), {std::as_bytes(std::span{items}), items.owner()}};
  }

  /// The elements, without copying. Throws FileError if they are not of type T.
  template <class T>
  Array<T> items() const {
    require_dtype(dtype_of<T>());
    return {{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)}, bytes.owner()};
  }

  /// Throws FileError unless the elements have this type.
  void require_dtype(DType expected) const;
};

/// The contents of a safetensors file.
struct TensorFile {
  std::map<std::string, StoredTensor, std::less<>> tensors = {};
  std::map<std::string, std::string, std::less<>> metadata = {};

  /// Reads a file into memory, checking every type, shape and offset. Throws FileError if it is damaged.
  static TensorFile read(const std::filesystem::path& path);
  /// As `read`, but maps the file, so that only the pages in use take memory.
  static TensorFile map(const std::filesystem::path& path);
  /// Writes the file atomically. Equal contents give equal bytes.
  void write(const std::filesystem::path& path) const;
};

}  // namespace cauce
