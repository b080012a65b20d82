#include "checks.hpp"
void cauce::audit_checks::find_shifts(const Table&, const Table&, Findings&) {}
