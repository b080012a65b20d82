// What the training part knows of the test part: its rows, its entities, or its future.
#include <cauce/core/categories.hpp>
#include <cauce/core/random.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "checks.hpp"

namespace cauce::audit_checks {
namespace {

std::vector<std::uint64_t> row_hashes(const Table& table) {
  std::vector<std::uint64_t> hashes(table.rows());
  const auto mix_in = [&](const auto& cells, const auto& bits_of) {
    for (std::size_t row = 0; row < hashes.size(); ++row)
      hashes[row] = Random{hashes[row]}.split(bits_of(cells[row])).bits();
  };
  for (const auto& [name, column] : table.columns()) {
    if (is_numeric(column.type())) {
      mix_in(column.numbers(),
             [](double cell) { return std::isnan(cell) ? 1 : std::bit_cast<std::uint64_t>(cell + 0.0); });
    } else if (column.type() == ColumnType::timestamp) {
      mix_in(column.integers(), std::identity{});
    } else {
      mix_in(column.codes(), std::identity{});
    }
  }
  return hashes;
}

/// Whether the columns have so few values that equal rows are to be expected.
bool repeats_by_chance(const Table& table) {
  double combinations = 1;
  for (const NamedColumn& named : table.columns()) {
    combinations *= std::max<std::size_t>(distinct_count(named.column), 1);
    if (combinations > 100.0 * table.rows()) return false;
  }
  return true;
}

void find_shared_values(const std::string& name, const Column& train, const Column& test,
                        Findings& findings) {
  const Dictionary trained = categorize(train).levels();
  const Dictionary tested = categorize(test).levels();
  const std::size_t shared = std::ranges::count_if(
      tested.levels(), [&](const std::string& value) { return trained.find(value) != missing_code; });
  if (shared == 0) return;
  findings.push_back(
      {Risk::shared_entities, name, static_cast<double>(shared),
       fmt::format("{} of the {} values of '{}' in the test rows are in the training rows too, so "
                   "the score does not tell how new ones will do. Split by it, as the group",
                   shared, tested.size(), name)});
}

}  // namespace

void find_duplicates(const Table& train, const Table& test, Findings& findings) {
  if (repeats_by_chance(train)) return;
  std::vector<std::uint64_t> trained = row_hashes(train);
  std::ranges::sort(trained);
  const std::size_t repeated = std::ranges::count_if(
      row_hashes(test), [&](std::uint64_t hash) { return std::ranges::binary_search(trained, hash); });
  if (repeated == 0) return;
  findings.push_back({Risk::duplicate_rows, "", static_cast<double>(repeated),
                      fmt::format("{} of the {} test rows have the very features of a training row, which "
                                  "flatters a model that memorises. If they are copies, remove them",
                                  repeated, test.rows())});
}

void find_shared_entities(const Task& train, const Task& test, Findings& findings) {
  const Table trained = train.table();
  const Table tested = test.table();
  // Beside a group, an id such as a visit's number only tells its rows apart.
  Names names = train.roles().group.empty() ? train.roles().ids : Names{train.roles().group};
  for (const auto& [name, column] : train.features().columns()) {
    const auto found = std::ranges::find(findings, name, &AuditFinding::column);
    const bool is_suspect = found == findings.end()
                                ? is_named_like_an_id(name) && distinct_count(column) >= fewest_rows
                                : found->risk == Risk::gives_away_target && may_name_entities(column);
    if (is_suspect) names.push_back(name);
  }
  for (const std::string& name : names) {
    if (const Column* column = tested.find(name)) find_shared_values(name, trained[name], *column, findings);
  }
}

void find_time_travel(const Task& train, const Task& test, Findings& findings) {
  const Table trained = train.table();
  const Table tested = test.table();
  const std::string& role = train.roles().time;
  for (const auto& [name, column] : trained.columns()) {
    if (role.empty() ? column.type() != ColumnType::timestamp : name != role) continue;
    const auto times_of = [](const Column& times) {
      return (times.type() == ColumnType::timestamp ? Column::of_integers(times.integers()) : times)
          .numbers();
    };
    double first_test = missing_number;
    for (const double time : times_of(tested[name])) first_test = std::fmin(first_test, time);
    const std::size_t later =
        std::ranges::count_if(times_of(column), [=](double time) { return time > first_test; });
    if (later == 0) continue;
    findings.push_back(
        {Risk::trains_on_future, name, static_cast<double>(later),
         fmt::format("{} training rows have a later '{}' than the first test row. If the model is "
                     "to predict the future, split by that column, as the time",
                     later, name)});
  }
}

}  // namespace cauce::audit_checks
