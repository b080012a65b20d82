// What programs and spreadsheets add around a table, and is no part of it.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// Whether an unnamed column says nothing: it is empty, or comes first and only numbers the rows, as in
/// pandas and R.
bool is_filler(const Column& column, std::size_t position);

/// Watches the rows of a file go by, for a last one that only sums them up.
class Totals {
 public:
  /// Takes in rows that are not the last.
  void add(const Table& table);
  /// The file's last rows, but for one that says "Total" or the like and holds the sum of a column.
  Table without_total(const Table& last_rows);

 private:
  std::size_t rows_ = 0;
  std::vector<double> sums_;
};

}  // namespace cauce
