/// What a dataset may say about itself, beyond its samples.
///
///     static DatasetInfo info() { return {.thread_safe = true}; }
///     void identify(Fingerprint& fingerprint) const { fingerprint.add(path.string()).add(size()); }
#pragma once

#include <cauce/core/array.hpp>
#include <cauce/core/dictionary.hpp>
#include <cauce/core/sha256.hpp>
#include <cauce/core/value.hpp>

namespace at {
class Tensor;
}

namespace cauce {

/// What the loader and the trainer need to know about a dataset.
struct DatasetInfo {
  bool thread_safe =
      false;                ///< Several threads may read it at once, so the loader may start workers unasked.
  bool random = false;      ///< Its samples change from draw to draw, so it is unfit for validation.
  Dictionary classes = {};  ///< The labels that its class codes stand for, if it has any.
  bool step_targets = false;  ///< Its samples are series with a target for each step.
};

/// A digest of data, by which a checkpoint tells one dataset from another.
class Fingerprint {
 public:
  /// Adds a number, a text or a list.
  Fingerprint& add(const Value& value);
  /// Adds a tensor's type, shape and elements. It may be undefined.
  Fingerprint& add_tensor(const at::Tensor& tensor);
  /// Adds the bytes of a contiguous range.
  template <class Range>
  Fingerprint& add_items(const Range& items) {
    add(items.size());
    sum_.add(std::as_bytes(std::span{items}));
    return *this;
  }
  /// Ends the digest and returns it as 16 hexadecimal digits.
  std::string hex() { return sum_.hex().substr(0, 16); }

 private:
  Sha256 sum_;
};

/// Throws DataError unless each of `rows` is below `size`.
void require_rows(std::span<const std::size_t> rows, std::size_t size);

/// Throws DataError unless `row` is below `size`.
inline void require_row(std::size_t row, std::size_t size) { require_rows({&row, 1}, size); }

namespace detail {

/// What two datasets say about themselves together. Throws DataError if their classes differ.
DatasetInfo joint_info(const DatasetInfo& first, const DatasetInfo& second);

/// Throws DataError if a row is in two of the parts.
void require_disjoint(std::span<const Rows> parts, std::size_t size);

}  // namespace detail
}  // namespace cauce
