#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/derived_features.hpp>

#include <array>
#include <chrono>

namespace cauce {
namespace {

using namespace std::chrono;
using Moment = sys_time<microseconds>;

year_month_day date_of(Moment moment) { return floor<days>(moment); }

struct DatePart {
  std::string_view name;
  double (*of)(Moment);
};

constexpr std::array<DatePart, 9> date_part_table{{
    {"days", [](Moment at) { return duration<double, days::period>{at.time_since_epoch()}.count(); }},
    {"year", [](Moment at) -> double { return int{date_of(at).year()}; }},
    {"quarter", [](Moment at) -> double { return std::div(unsigned{date_of(at).month()} + 2, 3).quot; }},
    {"month", [](Moment at) -> double { return unsigned{date_of(at).month()}; }},
    {"day", [](Moment at) -> double { return unsigned{date_of(at).day()}; }},
    {"day_of_year",
     [](Moment at) -> double {
       return (floor<days>(at) - sys_days{date_of(at).year() / 1 / 1}).count() + 1;
     }},
    {"weekday", [](Moment at) -> double { return weekday{floor<days>(at)}.iso_encoding() - 1; }},
    {"hour", [](Moment at) -> double { return floor<hours>(at - floor<days>(at)).count(); }},
    {"minute", [](Moment at) -> double { return floor<minutes>(at - floor<hours>(at)).count(); }},
}};

const DatePart& part_named(const std::string& name) {
  Names known;
  for (const DatePart& part : date_part_table) {
    if (part.name == name) return part;
    known.emplace_back(part.name);
  }
  throw OptionError{"DateParts has no part '{}'{}", name, suggestion(name, known)};
}

double part_of(std::int64_t cell, const DatePart& part) {
  return cell == missing_integer ? missing_number : part.of(Moment{microseconds{cell}});
}

Column part_of(const Column& column, const DatePart& part) {
  Buffer<double> cells{column.size()};
  std::ranges::transform(column.integers(), cells.begin(),
                         [&](std::int64_t cell) { return part_of(cell, part); });
  return Column::of_numbers(std::move(cells));
}

double days_between(std::int64_t from, std::int64_t to) {
  return from == missing_integer || to == missing_integer ? missing_number
                                                          : (static_cast<double>(to) - from) / 86'400e6;
}

Column days_between(const Column& earlier, const Column& later) {
  Buffer<double> cells{later.size()};
  std::ranges::transform(earlier.integers(), later.integers(), cells.begin(),
                         [](std::int64_t from, std::int64_t to) { return days_between(from, to); });
  return Column::of_numbers(std::move(cells));
}

}  // namespace

void DateParts::declare(Options& options) {
  options.add("extract", extract,
              "Any of days, year, quarter, month, day, day_of_year, weekday, hour, minute");
  options.add("differences", differences, "Give the days between each pair of timestamp columns");
}

Table DateParts::Learned::transform(const Table& table) const {
  std::vector<NamedColumn> columns;
  std::vector<std::function<Column()>> makers;
  const auto add = [&](std::string output, std::function<Column()> make) {
    columns.push_back({std::move(output), {}});
    makers.push_back(std::move(make));
  };
  std::vector<const NamedColumn*> earlier;
  for (const NamedColumn& named : table.columns()) {
    if (named.column.type() != ColumnType::timestamp) {
      add(named.name, [&] { return named.column; });
      continue;
    }
    for (const std::string& part : date_parts)
      add(named.name + '_' + part, [&] { return part_of(named.column, part_named(part)); });
    for (const NamedColumn* other : earlier) {
      add(named.name + "_minus_" + other->name,
          [&, other] { return days_between(other->column, named.column); });
    }
    if (differences) earlier.push_back(&named);
  }
  parallel_for(columns.size(), columns.size() * table.rows(),
               [&](std::size_t i) { columns[i].column = makers[i](); });
  return {std::move(columns), table.rows()};
}

void DateParts::Learned::plan_row(RowPlan& plan) const {
  std::vector<const std::int64_t*> earlier;
  for (const CellRef& cell : plan.inputs()) {
    if (cell.field->type != ColumnType::timestamp) {
      plan.give(cell);
      continue;
    }
    const std::int64_t* at = cell.integer;
    for (const std::string& part_name : date_parts)
      plan.give(plan.derive(cell, [at, part = &part_named(part_name)] { return part_of(*at, *part); }));
    for (const std::int64_t* other : earlier)
      plan.give(plan.derive({}, [=] { return days_between(*other, *at); }));
    if (differences) earlier.push_back(at);
  }
}

void DateParts::Learned::save(ArchiveWriter& archive) const {
  archive.put("date_parts", date_parts);
  archive.put("differences", differences);
}

DateParts::Learned DateParts::Learned::load(const ArchiveReader& archive, const Signature& /*signature*/) {
  return {archive.get<Names>("date_parts"), archive.get<bool>("differences")};
}

}  // namespace cauce
