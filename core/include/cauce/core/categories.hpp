/// Turning columns into codes, and codes from one dictionary into another.
///
///     const Column years = categorize(table["year"]);       // levels "2007", "2008", "2009"
///     const Column later = recode(new_rows["year"], years.levels());
#pragma once

#include <cauce/core/column.hpp>

namespace cauce {

/// Any column as a category column with only the levels that occur, sorted: numbers and timestamps by value,
/// texts by their bytes. A whole number has the same level as an integer and as a float.
Column categorize(const Column& column);

/// Any column as a category column whose dictionary starts with `known`. Other levels come after those, so a
/// code of `known.size()` or more marks a new one.
Column recode(const Column& column, const Dictionary& known);

/// For each level of a category or one-hot column, the total weight of its rows, or with no `weights` their
/// number.
std::vector<double> level_totals(const Column& column, std::span<const double> weights = {});

}  // namespace cauce
