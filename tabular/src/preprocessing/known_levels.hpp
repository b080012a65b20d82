// What the encoders share: meeting new rows with the levels seen in training.
#pragma once

#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/encoders.hpp>

#include <algorithm>

namespace cauce {

void declare_unknown(Options& options, Unknown& member);
void save_unknown(ArchiveWriter& archive, Unknown handle_unknown);
Unknown load_unknown(const ArchiveReader& archive);

/// The column recoded so that codes past `known` are new levels, which it warns of or refuses.
Column with_known_levels(const NamedColumn& named, const Dictionary& known, Unknown handle_unknown);

/// The same for one row. A new level is counted among the predictor's novelties, in place of the warning.
CellRef with_known_levels(RowPlan& plan, const CellRef& input, const Dictionary& known,
                          Unknown handle_unknown);

/// A code's entry in `values`: the first for a missing cell, then one for each known level. A new level gets
/// `neutral`.
template <class T>
T looked_up(Code code, std::span<const T> values, T neutral) {
  const std::size_t place = std::int64_t{code} + 1;
  return place < values.size() ? values[place] : neutral;
}

/// The same for each row of a column.
template <class T>
Array<T> looked_up(const Column& recoded, std::span<const T> values, T neutral) {
  Buffer<T> cells{recoded.size()};
  std::ranges::transform(recoded.codes(), cells.begin(),
                         [&](Code code) { return looked_up(code, values, neutral); });
  return cells;
}

/// The same for one row's cell.
template <class T>
CellRef looked_up(RowPlan& plan, const CellRef& recoded, Array<T> values, T neutral) {
  const std::span<const T> kept = plan.keep(std::move(values));
  return plan.derive(recoded, [=, code = recoded.code] { return looked_up(*code, kept, neutral); });
}

/// The cells that the codes of `known` stand for, in the type that the column had in training.
Column decoded(Array<Code> codes, const Dictionary& known, ColumnType type);

/// A row for each level of each column: `feature` and `level`. A missing cell's row comes first in each
/// column.
Table level_rows(const Schema& inputs, std::span<const Dictionary> known);

}  // namespace cauce
