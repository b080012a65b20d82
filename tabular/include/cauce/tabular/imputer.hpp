/// Filling missing cells.
///
///     SimpleImputer{.strategy = Impute::median, .add_indicator = true}
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// What fills a missing cell.
enum class Impute {
  mean,           ///< Among texts, the most frequent.
  median,         ///< Among texts, the most frequent.
  most_frequent,  ///< Of equally frequent values, the first in order.
  constant,       ///< The `fill_value`.
};

/// Fills each column's missing cells with one value. A column with no value at all is kept, filled with the
/// `fill_value`, and named in a warning.
struct SimpleImputer {
  CAUCE_STEP(SimpleImputer);

  Impute strategy = Impute::mean;  ///< What fills a missing cell.
  Value fill_value = {};           ///< By default 0 among numbers and "missing" among texts.
  bool add_indicator = false;  ///< Adds `missingindicator_<column>` for each column that had a missing cell.

  /// What fills each column, in the order of the inputs.
  struct Learned {
    Array<double> numbers;  ///< For the numeric columns.
    Names texts;            ///< For the category columns.
    Names indicated;        ///< The columns that have an indicator.

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true, .takes_categories = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

}  // namespace cauce
