#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/schema.hpp>
#include <cauce/core/spelling.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cauce {
namespace {

bool is_blank(const Column& column) { return column.missing_count() == column.size(); }

bool can_stand_in(const Column& column, const Field& field) {
  switch (field.type) {
    case ColumnType::number:
    case ColumnType::integer:
      return is_numeric(column.type());
    case ColumnType::category:
      // An integer has one spelling, so it finds its level. 1.50 and 1.5 would not.
      return column.type() == ColumnType::category || column.type() == ColumnType::integer;
    default:
      return column.type() == field.type && column.levels() == field.levels;
  }
}

std::string type_fault(const Column& column, const Field& field) {
  if (column.type() == field.type)
    return fmt::format("column '{}' has other one-hot levels than expected", field.name);
  if (column.type() == ColumnType::category && is_numeric(field.type)) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (const std::string text = column.text(row); !text.empty() && !parse_number<double>(text)) {
        return fmt::format("column '{}' has the text '{}' at row index {}; expected a number", field.name,
                           text, row);
      }
    }
  }
  return fmt::format("column '{}' has the type {}; expected {}", field.name, to_string(column.type()),
                     to_string(field.type));
}

/// `table`, with the names that differ from expected ones only by case or space spelled as those.
Table with_expected_names(const Table& table, const Names& expected) {
  if (std::ranges::all_of(expected, [&](const std::string& name) { return table.find(name) != nullptr; }))
    return table;
  std::vector<NamedColumn> columns;
  for (std::string& name : respell_names(table.names(), Dictionary{expected}))
    columns.push_back({std::move(name), table[columns.size()]});
  return {std::move(columns), table.rows()};
}

Column with_expected_levels(const Column& column, const Dictionary& expected) {
  Column recoded = recode(column, expected);
  if (recoded.levels().size() == expected.size()) return recoded;
  return recode(respell_levels(recoded, expected), expected);
}

}  // namespace

Schema Schema::of(const Table& table) {
  std::vector<Field> fields;
  for (const auto& [name, column] : table.columns()) fields.push_back({name, column.type(), column.levels()});
  return Schema{std::move(fields)};
}

Table Schema::empty_table() const {
  std::vector<NamedColumn> columns;
  columns.reserve(fields_.size());
  for (const Field& field : fields_)
    columns.push_back({field.name, Column::of_missing(field.type, 0, field.levels)});
  return Table{std::move(columns)};
}

Table Schema::conform(const Table& table) const {
  Names names(fields_.size());
  std::ranges::transform(fields_, names.begin(), &Field::name);
  const Table renamed = with_expected_names(table, names);
  Names absent;
  std::vector<std::string> faults;
  for (const Field& field : fields_) {
    const Column* column = renamed.find(field.name);
    if (column == nullptr) {
      absent.push_back(field.name);
    } else if (!can_stand_in(*column, field) && !is_blank(*column)) {
      faults.push_back(type_fault(*column, field));
    }
  }
  if (!absent.empty()) {
    faults.insert(faults.begin(),
                  fmt::format("the table lacks the column{} {}; it has {}", absent.size() > 1 ? "s" : "",
                              quoted_list(absent, absent.size()), quoted_list(table.names())));
  }
  if (!faults.empty()) throw DataError{"{}", fmt::join(faults, "\n")};

  return renamed.select(names).map([this](const Column& column, std::size_t position) {
    const Field& field = fields_[position];
    if (!can_stand_in(column, field)) return Column::of_missing(field.type, column.size(), field.levels);
    return field.type == ColumnType::category ? with_expected_levels(column, field.levels) : column;
  });
}

}  // namespace cauce
