/// Finds the usual reasons for a score that is too good to be true.
///
///     for (const AuditFinding& finding : audit(train, test)) fmt::print("{}\n", finding.message);
#pragma once

#include <cauce/core/task.hpp>

namespace cauce {

/// What an audit looks for.
enum class Risk {
  gives_away_target,  ///< One column alone nearly gives the target. The figure is the share of error it ends.
  identifier,         ///< A column only names its rows. The figure is its distinct values for each row.
  duplicate_rows,     ///< Test rows repeat training rows. The figure is how many.
  shared_entities,    ///< An entity has rows in both parts. The figure is how many do.
  trains_on_future,   ///< Training rows are later than the first test row. The figure is how many.
  missing_shift,      ///< A column is missing more in one part. The figure is the test share less the other.
  distribution_shift,  ///< A column's values differ between the parts. The figure is their distance, up to 1.
};

/// The risk's name, as in the enumeration.
std::string_view to_string(Risk risk);

/// One thing that an audit found.
struct AuditFinding {
  Risk risk;
  std::string column;   ///< Empty if it concerns whole rows.
  double figure = 0;    ///< As the risk describes.
  std::string message;  ///< What was found, why it matters, and what to do.
};

/// Looks for columns that identify rows or give away the target.
std::vector<AuditFinding> audit(const Task& task);

/// Audits the training task, and then compares the two parts. It never reads the test labels.
std::vector<AuditFinding> audit(const Task& train, const Task& test);

}  // namespace cauce
