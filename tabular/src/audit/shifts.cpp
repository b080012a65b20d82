// Columns that look different in the two parts, by the tests that watch a served model's input.
#include <cauce/core/input_report.hpp>
#include <cauce/tabular/column_transformer.hpp>

#include <fmt/format.h>

#include "checks.hpp"

namespace cauce::audit_checks {
namespace {

std::vector<Finding> changes_from(const Table& before, const Table& after) {
  return input_report(Passthrough{}.fit(before), after);
}

double missing_share(const Column& column) {
  return static_cast<double>(column.missing_count()) / column.size();
}

}  // namespace

void find_shifts(const Table& train, const Table& test, Findings& findings) {
  if (train.columns().empty()) return;
  const auto note_missing = [&](const Finding& change) {
    if (change.change != InputChange::missing_share) return;
    const double trained = missing_share(train[change.column]);
    const double tested = missing_share(test[change.column]);
    findings.push_back(
        {Risk::missing_shift, change.column, tested - trained,
         fmt::format("column '{}' is missing in {:.0f}% of the training rows but {:.0f}% of the "
                     "test rows, so the two were not gathered alike",
                     change.column, 100 * trained, 100 * tested)});
  };
  for (const Finding& change : changes_from(train, test)) {
    note_missing(change);
    if (change.change != InputChange::drift && change.change != InputChange::unit) continue;
    findings.push_back(
        {Risk::distribution_shift, change.column, change.size, "in the test rows, " + change.message});
  }
  // A served model is warned only of more missing cells, but fewer are as odd here.
  for (const Finding& change : changes_from(test, train)) note_missing(change);
}

}  // namespace cauce::audit_checks
