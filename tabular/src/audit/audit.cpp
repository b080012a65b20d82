#include <cauce/core/error.hpp>
#include <cauce/core/schema.hpp>

#include <array>

#include "checks.hpp"

namespace cauce {

using namespace audit_checks;

std::string_view to_string(Risk risk) {
  constexpr std::array names{"gives_away_target", "identifier",    "duplicate_rows",    "shared_entities",
                             "trains_on_future",  "missing_shift", "distribution_shift"};
  return names.at(static_cast<std::size_t>(risk));
}

std::vector<AuditFinding> audit(const Task& task) {
  Findings findings;
  if (task.rows() < fewest_rows) return findings;
  find_identifiers(task, findings);
  if (!task.roles().target.empty()) find_giveaways(task, findings);
  return findings;
}

std::vector<AuditFinding> audit(const Task& train, const Task& test) {
  if (train.rows() == 0 || test.rows() == 0) throw DataError{"an audit of two parts needs rows in both"};
  const Table test_features = Schema::of(train.features()).conform(test.features());
  Findings findings = audit(train);
  Names identifiers;
  for (const AuditFinding& finding : findings) {
    if (finding.risk == Risk::identifier) identifiers.push_back(finding.column);
  }
  const Table trained = train.features().drop(identifiers);
  const Table tested = test_features.drop(identifiers);
  find_duplicates(trained, tested, findings);
  find_shared_entities(train, test, findings);
  find_time_travel(train, test, findings);
  find_shifts(trained, tested, findings);
  return findings;
}

}  // namespace cauce
