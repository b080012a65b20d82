#include <cauce/core/error.hpp>
#include <cauce/data/dataset_info.hpp>

#include <algorithm>

namespace cauce {

Fingerprint& Fingerprint::add(const Value& value) {
  const std::string text = to_string(value);
  sum_.add(std::to_string(text.size())).add(":").add(text);
  return *this;
}

void require_rows(std::span<const std::size_t> rows, std::size_t size) {
  const auto outside = std::ranges::find_if(rows, [&](std::size_t row) { return row >= size; });
  if (outside != rows.end()) throw DataError{"there is no sample {}: the dataset has {}", *outside, size};
}

}  // namespace cauce
