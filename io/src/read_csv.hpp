#pragma once

#include <cauce/io/csv.hpp>

#include "csv_parser.hpp"

namespace cauce {

/// Reads the table in `source`, parsing blocks of about `block_bytes` in parallel. The result does not depend
/// on that size.
Table read_csv(const CsvSource& source, const CsvOptions& options, std::size_t block_bytes = 512 << 10);

}  // namespace cauce
