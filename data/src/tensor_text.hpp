// Tensors in error messages.
#pragma once

#include <ATen/core/Tensor.h>
#include <fmt/ranges.h>

namespace cauce {

/// Such as "Float [3, 5]".
inline std::string shape_text(const at::Tensor& tensor) {
  if (!tensor.defined()) return "an undefined tensor";
  return fmt::format("{} [{}]", c10::toString(tensor.scalar_type()), fmt::join(tensor.sizes(), ", "));
}

}  // namespace cauce
