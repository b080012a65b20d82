// A table as comma-separated text.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// The line of names.
std::string csv_header(const Table& table);

/// Hands the rows to `sink` piece by piece, so that a large table is never held as text.
void write_csv_rows(const Table& table, const std::function<void(std::string_view)>& sink);

}  // namespace cauce
