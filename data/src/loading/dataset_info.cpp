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
  // A row is outside if it or its distance from the last has the top bit set, which needs no branch to find.
  std::size_t signs = 0;
  for (const std::size_t row : rows) signs |= row | (size - 1 - row);
  if (static_cast<std::ptrdiff_t>(signs) >= 0) return;
  const auto outside = std::ranges::find_if(rows, [&](std::size_t row) { return row >= size; });
  if (outside != rows.end()) throw DataError{"there is no sample {}: the dataset has {}", *outside, size};
}

DatasetInfo detail::joint_info(const DatasetInfo& first, const DatasetInfo& second) {
  if (first.classes.size() > 0 && second.classes.size() > 0 && first.classes != second.classes) {
    throw DataError{"the datasets have different classes, {} and {}; give both the same",
                    quoted_list(first.classes.levels()), quoted_list(second.classes.levels())};
  }
  if (first.step_targets != second.step_targets) {
    throw DataError{"one dataset has a target for each step and the other has not"};
  }
  return {first.thread_safe && second.thread_safe, first.random || second.random,
          first.classes.size() > 0 ? first.classes : second.classes, first.step_targets};
}

void detail::require_disjoint(std::span<const Rows> parts, std::size_t size) {
  std::vector<bool> taken(size);
  for (const Rows& part : parts) {
    require_rows(part, size);
    const auto shared = std::ranges::find_if(part, [&](std::size_t row) { return taken[row]; });
    if (shared != part.end()) throw DataError{"sample {} is in two parts of the split", *shared};
    for (const std::size_t row : part) taken[row] = true;
  }
}

}  // namespace cauce
