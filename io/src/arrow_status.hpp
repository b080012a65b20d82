// Arrow's statuses as exceptions.
#pragma once

#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <cauce/core/error.hpp>

namespace cauce {

/// Arrow's message does not name the file, so whoever knows it catches this and says so.
class ArrowError : public DataError {
 public:
  using DataError::DataError;
};

inline void check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc{};
  if (!status.ok()) throw ArrowError{"{:.300}", status.message()};
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).MoveValueUnsafe();
}

}  // namespace cauce
