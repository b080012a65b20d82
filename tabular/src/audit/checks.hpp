// The audit's checks. Each adds what it finds.
#pragma once

#include <cauce/tabular/audit.hpp>

namespace cauce::audit_checks {

using Findings = std::vector<AuditFinding>;

/// With fewer rows, any column may look like anything.
inline constexpr std::size_t fewest_rows = 20;

/// How many distinct values a column has.
std::size_t distinct_count(const Column& column);

/// Such as `id`, `user_id`, `Row ID` and `PassengerId`, but not `paid`.
bool is_named_like_an_id(const std::string& name);
/// Whether it is text with many levels.
bool may_name_entities(const Column& column);

void find_identifiers(const Task& task, Findings& findings);
/// It passes over the columns that `findings` already names.
void find_giveaways(const Task& task, Findings& findings);

void find_duplicates(const Table& train, const Table& test, Findings& findings);
/// It looks at the group, the ids, and the columns of many values that are named like ids or that `findings`
/// says give away the target.
void find_shared_entities(const Task& train, const Task& test, Findings& findings);
void find_time_travel(const Task& train, const Task& test, Findings& findings);
void find_shifts(const Table& train, const Table& test, Findings& findings);

}  // namespace cauce::audit_checks
