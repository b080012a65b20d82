/// Between LibTorch's tensors and cauce's arrays, files and tables. `at::Tensor` is `torch::Tensor`.
///
///     const at::Tensor x = to_tensor(prepared);                    // float32, rows x features
///     archive.put_tensor("weight", to_stored(layer->weight));
#pragma once

#include <ATen/core/Tensor.h>
#include <cauce/core/table.hpp>
#include <cauce/core/tensor_file.hpp>

namespace cauce {

/// LibTorch's name for an element type.
at::ScalarType to_scalar_type(DType type);
/// The file's name for an element type. Throws DataError if it has none, as for complex numbers.
DType to_dtype(at::ScalarType type);

/// A tensor over the same memory, which it keeps alive. That memory is immutable: never write to the tensor.
at::Tensor view_tensor(const StoredTensor& stored);
template <class T>
at::Tensor view_tensor(const Array<T>& items, std::vector<std::int64_t> shape = {}) {
  return view_tensor(StoredTensor::of(items, std::move(shape)));
}

/// A tensor with its own copy of the elements.
at::Tensor to_tensor(const StoredTensor& stored);
template <class T>
at::Tensor to_tensor(const Array<T>& items, std::vector<std::int64_t> shape = {}) {
  return to_tensor(StoredTensor::of(items, std::move(shape)));
}
/// The table's features as float32, rows x features, with NaN for missing. Columns are numeric or one-hot.
at::Tensor to_tensor(const Table& table);

/// The tensor's elements in row-major order. Those of a contiguous CPU tensor are shared, not copied, so the
/// tensor must not change while the result is in use.
StoredTensor view_stored(const at::Tensor& tensor);
/// A copy of the tensor's elements, from any device.
StoredTensor to_stored(const at::Tensor& tensor);

/// A copy of the tensor's elements in row-major order, converted to T.
template <class T>
Array<T> to_array(const at::Tensor& tensor) {
  return to_stored(tensor.detach().to(to_scalar_type(dtype_of<T>()))).template items<T>();
}

/// A copy of a tensor of one or two dimensions, as number columns. With no `names`, they are x0, x1 and so
/// on.
Table to_table(const at::Tensor& tensor, const Names& names = {});

}  // namespace cauce
