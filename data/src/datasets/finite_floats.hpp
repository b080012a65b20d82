#pragma once

#include <cauce/data/tensors.hpp>

namespace cauce {

/// As `to_tensor`, but throws DataError, naming the column and row, for a cell that is missing or infinite.
at::Tensor finite_floats(const Table& table);

}  // namespace cauce
