// What the data module's tests share.
#pragma once

// Before doctest, which then replaces LibTorch's CHECK macro with its own.
#include <cauce/data.hpp>
#undef CHECK
#undef CHECK_EQ
#undef CHECK_NE
#undef CHECK_LE
#undef CHECK_LT
#undef CHECK_GE
#undef CHECK_GT

#include <numeric>

#include "support/helpers.hpp"

namespace cauce::testing {

using Shape = std::vector<std::int64_t>;
using Batches = std::vector<Rows>;
using Floats = std::vector<float>;
using Integers = std::vector<std::int64_t>;

inline at::Tensor floats(Floats items, Shape shape = {}) {
  return to_tensor(Array{std::move(items)}, std::move(shape));
}
inline at::Tensor integers(Integers items, Shape shape = {}) {
  return to_tensor(Array{std::move(items)}, std::move(shape));
}
inline Floats floats_of(const at::Tensor& tensor) { return to_vector(to_array<float>(tensor)); }
inline Integers integers_of(const at::Tensor& tensor) { return to_vector(to_array<std::int64_t>(tensor)); }
inline Rows rows_of(const at::Tensor& tensor) {
  const Integers items = integers_of(tensor);
  return {items.begin(), items.end()};
}
inline Shape shape_of(const at::Tensor& tensor) { return tensor.sizes().vec(); }

/// 0, 1, 2 and so on, as float32 of this shape.
inline at::Tensor counting(Shape shape) {
  Floats items(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{}));
  std::iota(items.begin(), items.end(), 0);
  return floats(std::move(items), std::move(shape));
}

/// A dataset whose samples are their own positions.
struct Positions {
  std::size_t count;
  std::size_t size() const { return count; }
  static std::size_t get(std::size_t row) { return row; }
};

/// The batches of one loop, as numbers.
inline Batches epoch_of(DataLoader<at::Tensor>& loader) {
  Batches batches;
  for (const at::Tensor& batch : loader) batches.push_back(rows_of(batch));
  return batches;
}

/// All of a dataset as its first epoch's one batch.
template <class Data>
auto whole_batch(const Data& data, Seed seed = 0) {
  DataLoader loader{data, {.batch_size = data.size(), .seed = seed}};
  return *loader.begin();
}

inline Rows joined(const Batches& batches) {
  Rows rows;
  for (const Rows& batch : batches) rows.insert(rows.end(), batch.begin(), batch.end());
  return rows;
}

}  // namespace cauce::testing
