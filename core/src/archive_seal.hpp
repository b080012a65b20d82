// What the writer and the reader of archives agree on.
#pragma once

#include <cauce/core/sha256.hpp>
#include <cauce/core/tensor_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cauce {

inline constexpr const char* description_key = "cauce";
inline constexpr const char* checksum_key = "sha256";

/// The checksum of the description and of each array's name, type, shape and bytes, in order of name.
inline std::string checksum(const TensorFile& file) {
  Sha256 sum;
  sum.add(file.metadata.at(description_key));
  for (const auto& [name, tensor] : file.tensors) {
    sum.add(fmt::format("\n{}\n{}\n{}\n", name, to_string(tensor.dtype), fmt::join(tensor.shape, ",")));
    sum.add(tensor.bytes);
  }
  return sum.hex();
}

}  // namespace cauce
