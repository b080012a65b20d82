#include "table_reader.hpp"

#include <cauce/core/parallel.hpp>
#include <cauce/core/spelling.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "furniture.hpp"

namespace cauce {
namespace {

bool is_text(const Column& column) { return column.type() == ColumnType::category; }

/// The schema's fields, and then the others that have a type.
std::vector<Field> typed_fields(const ReadOptions& options) {
  std::vector<Field> fields;
  if (options.schema) fields.assign(options.schema->fields().begin(), options.schema->fields().end());
  for (const Field& field : options.types) {
    if (std::ranges::count(fields, field.name, &Field::name) == 0) fields.push_back(field);
  }
  return fields;
}

/// A column that is not text, as the field holds it. Integers stand in for numbers, and blanks for anything.
Column converted(const Column& column, const Field& field, const Portion& portion) {
  if (column.type() == field.type) return column;
  if (column.missing_count() == column.size()) return Column::of_missing(field.type, column.size());
  if (is_numeric(column.type()) && is_numeric(field.type)) return Column::of_numbers(column.numbers());
  std::size_t row = 0;
  while (column.is_missing(row)) ++row;
  throw DataError{"{}: column '{}' has the type {}; expected {}", portion.place(row), field.name,
                  to_string(column.type()), to_string(field.type)};
}

}  // namespace

TableReader::TableReader(TableSource source, const ReadOptions& options)
    : source_{std::move(source)},
      options_{options},
      decimal_{source_.notation == Notation::point ? '.' : options.decimal} {
  for (const std::string& marker : options.usual.missing) {
    if (std::ranges::count(options_.missing, marker) == 0) options_.missing.push_back(marker);
  }
  make_requests();
  if (!decimal_) guess_ = guessed_decimal();
}

void TableReader::make_requests() {
  const Schema typed{typed_fields(options_)};
  const Dictionary typed_names{typed.names()};
  std::unordered_map<std::string, std::size_t> positions;
  for (std::string& name : respell_names(source_.header, typed_names)) {
    const std::size_t position = requests_.size();
    Request request{.name = std::move(name),
                    .is_inferred = !options_.schema && source_.notation != Notation::binary};
    request.is_named = !request.name.empty() || options_.header == false;
    if (request.name.empty()) request.name = fmt::format("column_{}", position + 1);
    if (const auto [first, is_new] = positions.emplace(request.name, position); !is_new) {
      throw DataError{"'{}': columns {} and {} are both named '{}'", source_.name, first->second + 1,
                      position + 1, request.name};
    }
    if (const Code code = typed_names.find(request.name); code != missing_code) request.field = typed[code];
    if (const auto usual = options_.usual.signs.find(request.name); usual != options_.usual.signs.end())
      request.sign = usual->second;
    requests_.push_back(std::move(request));
  }
  for (const std::string& name : options_.drop) request_named(name).is_kept = false;
  for (const std::string& name : options_.text) {
    std::optional<Field>& field = request_named(name).field;
    if (!field || field->type != ColumnType::category) field = Field{name, ColumnType::category};
  }

  Names absent = options_.schema.value_or(Schema{}).names();
  std::erase_if(absent, [&](const std::string& name) { return positions.contains(name); });
  if (absent.empty()) return;
  faults_.push_back(fmt::format("'{}' lacks the column{} {}; it has {}", source_.name,
                                absent.size() > 1 ? "s" : "", quoted_list(absent, absent.size()),
                                quoted_list(source_.header)));
}

TableReader::Request& TableReader::request_named(const std::string& name) {
  Names names(requests_.size());
  std::ranges::transform(requests_, names.begin(), &Request::name);
  const Names respelled = respell_names(names, Dictionary{{name}});
  const auto found = requests_.begin() + (std::ranges::find(respelled, name) - respelled.begin());
  if (found != requests_.end()) return *found;
  throw DataError{"'{}' has no column '{}'{}", source_.name, name, suggestion(name, source_.header)};
}

/// The first rows usually show the decimal mark, which spares reading the file twice, or slowly as text.
std::optional<char> TableReader::guessed_decimal() const {
  if (source_.notation == Notation::binary) return std::nullopt;
  const bool doubts_point = source_.notation == Notation::either || options_.usual.decimal == ',';
  const std::optional<char> presumed = doubts_point ? std::nullopt : std::optional{'.'};
  const std::optional<Portion> first = source_.open(2048)();
  if (!first) return presumed;
  const std::optional<char> shown = proven_decimal(*first, read_plainly(*first, presumed), presumed);
  return shown ? shown : presumed;
}

std::vector<Column> TableReader::read_plainly(const Portion& portion, std::optional<char> decimal) const {
  std::vector<CellRules> rules;
  rules.reserve(requests_.size());
  for (const Request& request : requests_) {
    rules.push_back({request.is_kept, !request.field || request.may_be_numbers(),
                     !request.field || request.may_be_dates(), decimal, options_.missing});
  }
  return portion.read(rules);
}

TextColumn TableReader::text(const Portion& portion, std::span<const Column> columns,
                             std::size_t position) const {
  return {requests_[position].name, columns[position], portion.place};
}

/// A plain 1.234 counts for a point only where nothing speaks for a comma, as it may be a thousand and more.
std::optional<char> TableReader::proven_decimal(const Portion& portion, std::span<const Column> columns,
                                                std::optional<char> read_with) const {
  std::optional<char> decimal;
  for (std::size_t position = 0; position < columns.size() && decimal != ','; ++position) {
    if (!requests_[position].may_be_numbers()) continue;
    std::optional<char> proven = columns[position].type() == ColumnType::number ? read_with : std::nullopt;
    if (is_text(columns[position])) proven = text(portion, columns, position).proven_decimal();
    if (proven) decimal = proven;
  }
  return decimal;
}

std::vector<Column> TableReader::read_and_learn(const Portion& portion) {
  const std::optional<char> read_with = decimal_ ? decimal_ : guess_;
  std::vector<Column> columns = read_plainly(portion, read_with);
  if (!decimal_) decimal_ = proven_decimal(portion, columns, read_with);
  if (read_with && decimal_ && decimal_ != read_with) {
    columns.clear();
    columns = read_plainly(portion, decimal_);
  }
  parallel_for(columns.size(), columns.size() * columns.front().size(), [&](std::size_t position) {
    Request& request = requests_[position];
    if (!request.dates && request.may_be_dates() && is_text(columns[position]))
      request.dates = text(portion, columns, position).proven_dates();
  });
  return columns;
}

/// Learns from the whole source what later rows prove, so that portions read as the whole would.
void TableReader::look_ahead() {
  const PortionReader next = source_.open(16 * usual_block_bytes);
  while (const std::optional<Portion> portion = next()) read_and_learn(*portion);
  has_seen_all_ = true;
}

/// What stands in for a column's own proof: the options, then the other columns, then the usual.
Spelling TableReader::settled_spelling() const {
  if (!has_seen_all_) return {decimal_, {}};
  const auto is_shown = [&](DateOrder order) {
    return std::ranges::count(requests_, order, &Request::dates) > 0;
  };
  std::optional<DateOrder> dates = options_.usual.dates;
  if (const bool day_first = is_shown(DateOrder::day_first); day_first != is_shown(DateOrder::month_first))
    dates = day_first ? DateOrder::day_first : DateOrder::month_first;
  return {decimal_ ? decimal_ : options_.usual.decimal, options_.dates ? options_.dates : dates};
}

Column TableReader::interpreted(const TextColumn& written, Request& request, Spelling spelling) const {
  if (request.dates) spelling.dates = request.dates;
  Column column = request.field ? written.as(*request.field, spelling) : written.inferred(spelling);
  const std::string sign = is_numeric(column.type()) ? written.sign() : "";
  if (sign.empty()) return column;
  if (!request.sign.empty() && sign != request.sign) {
    throw DataError{"'{}': column '{}' is in '{}'; expected '{}'", source_.name, request.name, sign,
                    request.sign};
  }
  request.sign = sign;
  return column;
}

Table TableReader::read(const Portion& portion) {
  std::vector<Column> columns = read_and_learn(portion);
  const std::size_t rows = columns.front().size();
  const Spelling spelling = settled_spelling();
  Names faults(columns.size());
  std::atomic<bool> is_in_doubt = false;
  parallel_for(columns.size(), columns.size() * rows, [&](std::size_t position) {
    Request& request = requests_[position];
    Column& column = columns[position];
    if (!request.is_kept) return;
    try {
      if (is_text(column) && (request.field || request.is_inferred))
        column = interpreted(text(portion, columns, position), request, spelling);
      if (request.field) column = converted(column, *request.field, portion);
    } catch (const DataError& error) {
      faults[position] = error.what();
      if (dynamic_cast<const InDoubt*>(&error) != nullptr) is_in_doubt = true;
    }
  });
  if (is_in_doubt && !has_seen_all_) {
    look_ahead();
    return read(portion);
  }
  faults.insert(faults.begin(), faults_.begin(), faults_.end());
  std::erase(faults, "");
  if (!faults.empty()) throw DataError{"{}", fmt::join(faults, "\n")};

  std::vector<NamedColumn> kept;
  for (std::size_t position = 0; Request& request : requests_) {
    if (!request.is_named && !request.field && is_filler(columns[position], position))
      request.is_kept = false;
    if (request.is_kept) kept.push_back({request.name, columns[position]});
    request.is_named = true;  // Later portions must keep the same columns.
    ++position;
  }
  return {std::move(kept), rows};
}

Table TableReader::read_whole(std::size_t block_bytes) {
  has_seen_all_ = true;
  const Table table = read(source_.whole(block_bytes));
  return source_.notation == Notation::binary ? table : Totals{}.without_total(table);
}

Table TableReader::read_next(const Portion& portion) {
  Table table = read(portion);
  for (Request& request : requests_) {
    if (request.is_kept && !request.field && request.is_inferred && table.rows() > 0)
      request.field = Field{request.name, table[request.name].type()};
  }
  return table;
}

Conventions TableReader::conventions() const {
  const auto [decimal, dates] = settled_spelling();
  Conventions conventions{decimal, dates, options_.missing};
  for (const Request& request : requests_) {
    if (!request.sign.empty()) conventions.signs.emplace(request.name, request.sign);
  }
  return conventions;
}

}  // namespace cauce
