/// Tables to and from other libraries, through the Arrow C data interface.
///
///     ArrowArray array;  // From any copy of Arrow's abi.h.
///     ArrowSchema schema;
///     export_arrow(table, &array, &schema);
#pragma once

#include <cauce/core/table.hpp>

struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace cauce {

/// Fills both with the table as a struct array, which the caller must release. It shares the table's cells,
/// but for one-hot columns, which become a number column for each level.
void export_arrow(const Table& table, ArrowArray* array, ArrowSchema* schema);

/// Takes over a struct array. Columns of float64, float32, int64 and microsecond timestamps are shared if
/// they have no nulls; others are converted, as docs/reading.md says. Throws DataError for one that cannot
/// be.
Table import_arrow(ArrowArray* array, ArrowSchema* schema);

/// The same for all the batches of a stream. If there are several, their cells are copied.
Table import_arrow(ArrowArrayStream* stream);

}  // namespace cauce
