// What the encoders share: meeting new rows with the levels seen in training.
#pragma once

#include <cauce/tabular/encoders.hpp>

#include <algorithm>

namespace cauce {

void declare_unknown(Options& options, Unknown& member);
void save_unknown(ArchiveWriter& archive, Unknown handle_unknown);
Unknown load_unknown(const ArchiveReader& archive);

/// The column recoded so that codes past `known` are new levels, which it warns of or refuses.
Column with_known_levels(const NamedColumn& named, const Dictionary& known, Unknown handle_unknown);

/// For each row, its entry in `values`: the first for a missing cell, then one for each known level. A new
/// level gets `neutral`.
template <class T>
Array<T> looked_up(const Column& recoded, std::span<const T> values, T neutral) {
  Buffer<T> cells{recoded.size()};
  std::ranges::transform(recoded.codes(), cells.begin(), [&](Code code) {
    return std::cmp_less(code + 1, values.size()) ? values[code + 1] : neutral;
  });
  return cells;
}

/// The cells that the codes of `known` stand for, in the type that the column had in training.
Column decoded(Array<Code> codes, const Dictionary& known, ColumnType type);

/// A row for each level of each column: `feature` and `level`. A missing cell's row comes first in each
/// column.
Table level_rows(const Schema& inputs, std::span<const Dictionary> known);

}  // namespace cauce
