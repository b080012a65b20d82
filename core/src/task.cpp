#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/task.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>

#include "cell_checks.hpp"

namespace cauce {
namespace {

void require_complete(const Table& table, const std::string& name, std::string_view role,
                      std::string_view cell) {
  if (name.empty()) return;
  const Column& column = table[name];
  if (column.missing_count() > 0) {
    throw DataError{
        "the {} column '{}' has a missing {} at row index {} ({} in all); fill or drop those rows",
        role,
        name,
        cell,
        first_missing_row(column),
        column.missing_count()};
  }
  if (column.has_infinity()) {
    throw DataError{"the {} column '{}' has an infinite value at row index {}", role, name,
                    first_infinite_row(column)};
  }
}

void require_numeric(const Table& table, const std::string& name, std::string_view role) {
  if (is_numeric(table[name].type())) return;
  throw DataError{"the {} column '{}' has the type {}; expected numbers", role, name,
                  to_string(table[name].type())};
}

void require_weights(const Table& table, const std::string& name) {
  require_complete(table, name, "weight", "value");
  require_numeric(table, name, "weight");
  const Array<double> weights = table[name].numbers();
  if (const auto* negative = std::ranges::find_if(weights, [](double w) { return w < 0; });
      negative != weights.end()) {
    throw DataError{"the weight column '{}' has {} at row index {}; expected 0 or more", name, *negative,
                    negative - weights.begin()};
  }
}

Problem guess_problem(const Column& target) {
  if (!is_numeric(target.type())) return Problem::classification;
  constexpr std::size_t most_classes = 30;
  std::set<double> distinct;
  for (const double value : target.numbers()) {
    distinct.insert(value);
    if (value != std::trunc(value) || distinct.size() > most_classes) return Problem::regression;
  }
  return Problem::classification;
}

std::string default_positive(const Labels& labels) {
  const Dictionary& names = labels.classes.names();
  for (const std::string& name : names.levels()) {
    if (const std::string word = ascii_lower(name); word == "1" || word == "true" || word == "yes")
      return name;
  }
  const std::size_t first_count = std::ranges::count(labels.codes, 0);
  return names[2 * first_count < labels.codes.size() ? 0 : 1];
}

std::string settled_positive(const Labels& labels, const Roles& roles) {
  const Dictionary& names = labels.classes.names();
  if (roles.positive.empty()) return names.size() == 2 ? default_positive(labels) : "";
  if (names.find(roles.positive) == missing_code) {
    throw DataError{"the positive label '{}' is not a class of '{}'{}", roles.positive, roles.target,
                    suggestion(roles.positive, names.levels())};
  }
  return roles.positive;
}

void refuse_doubtful_labels(const Labels& labels, const std::string& target) {
  for (const std::string& name : labels.classes.names().levels()) {
    const std::string word = ascii_lower(name);
    if (word != "na" && word != "n/a" && word != "#n/a" && word != "nan" && word != "null" && word != "?")
      continue;
    throw DataError{
        "the target '{0}' has the label '{1}', which may be a class or a missing label; if it is a class, "
        "set the "
        "option 'na_is_class', and otherwise drop those rows",
        target, name};
  }
}

Labels labels_of(const Column& target, std::string_view name) {
  if (target.type() == ColumnType::number) {
    for (const double value : target.numbers()) {
      if (value == std::trunc(value)) continue;
      throw DataError{"the target '{}' holds {}, a quantity; classes are text or whole numbers", name, value};
    }
  }
  const Column coded = categorize(target);
  const Array<Code>& codes = coded.codes();
  Rows examples(coded.levels().size());
  for (std::size_t row = 0; row < codes.size(); ++row) examples[codes[row]] = row;
  return {Classes{(target.type() == ColumnType::category ? coded : target).take(examples)}, codes};
}

/// Where a column's cells lie, which tells a column that was passed on from one that was replaced.
const void* cells_of(const Column& column) {
  if (const Array<float>* floats = column.floats()) return floats->data();
  if (column.type() == ColumnType::number) return column.numbers().data();
  const bool has_codes = column.type() == ColumnType::category || column.type() == ColumnType::one_hot;
  return has_codes ? static_cast<const void*>(column.codes().data()) : column.integers().data();
}

void refuse_late_features(const Table& features, const Declarations& declarations) {
  Names late;
  for (const Declaration& declared : declarations.columns()) {
    if (declared.known == Known::after_outcome && features.find(declared.name) != nullptr)
      late.push_back(declared.name);
  }
  if (late.empty()) return;
  throw DataError{"a column that is known only after the outcome cannot be a feature; drop {}",
                  quoted_list(late, late.size())};
}

/// What either declares. Where both speak of a column, `top` rules.
Declarations united(const Declarations& top, const Declarations& bottom) {
  top.require_same_units(bottom);
  std::vector<Declaration> columns{top.columns().begin(), top.columns().end()};
  std::ranges::copy_if(bottom.columns(), std::back_inserter(columns),
                       [&](const Declaration& declared) { return top.find(declared.name) == nullptr; });
  return Declarations{std::move(columns), top.conventions()};
}

}  // namespace

Names Roles::columns() const {
  Names all = ids;
  all.insert(all.end(), {target, weight, group, time});
  Names distinct;
  for (const std::string& name : all) {
    if (!name.empty() && std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(name);
  }
  return distinct;
}

Classes::Classes(Column values) : values_{std::move(values)} {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (std::size_t row = 0; row < values_.size(); ++row) names.push_back(values_.text(row));
  names_ = Dictionary{std::move(names)};
}

struct Task::State {
  State(Roles given_roles, Table given_columns, Array<std::size_t> given_rows, Classes given_classes = {},
        Declarations given_declarations = {})
      : roles{std::move(given_roles)},
        columns{std::move(given_columns)},
        source_rows{std::move(given_rows)},
        source_classes{std::move(given_classes)},
        declarations{std::move(given_declarations)},
        weights{roles.weight.empty() ? Array<double>{} : columns[roles.weight].numbers()} {}

  std::shared_ptr<const State> with(Declarations other) const {
    const auto changed =
        std::make_shared<State>(roles, columns, source_rows, source_classes, std::move(other));
    const std::scoped_lock lock{labels_mutex};
    changed->labels = labels;
    return changed;
  }

  Roles roles;
  Table columns;
  Array<std::size_t> source_rows;
  Classes source_classes;
  Declarations declarations;
  Array<double> weights;
  mutable std::mutex labels_mutex;
  mutable std::optional<Labels> labels;
};

Task::Task(Table features, std::shared_ptr<const State> state)
    : features_{std::move(features)}, state_{std::move(state)} {}

Task::Task(const Table& table, Roles roles) : features_{table.drop(roles.columns())} {
  require_complete(table, roles.target, "target", "label");
  require_complete(table, roles.group, "group", "value");
  require_complete(table, roles.time, "time", "value");
  if (!roles.weight.empty()) require_weights(table, roles.weight);

  Buffer<std::size_t> source_rows{table.rows()};
  std::iota(source_rows.begin(), source_rows.end(), 0);
  Table columns = table.select(roles.columns());
  const auto state = std::make_shared<State>(std::move(roles), std::move(columns), std::move(source_rows));
  state_ = state;

  Roles& settled = state->roles;
  if (settled.target.empty()) return;
  if (settled.problem == Problem::automatic) settled.problem = guess_problem(target());
  if (settled.problem == Problem::regression) {
    require_numeric(table, settled.target, "target");
  } else {
    if (!settled.na_is_class) refuse_doubtful_labels(labels(), settled.target);
    settled.positive = settled_positive(labels(), settled);
    state->source_classes = labels().classes;
  }
}

const Roles& Task::roles() const { return state_->roles; }

const Table& Task::role_columns() const { return state_->columns; }

Table Task::table() const {
  std::vector<NamedColumn> columns{features_.columns().begin(), features_.columns().end()};
  columns.insert(columns.end(), role_columns().columns().begin(), role_columns().columns().end());
  return {std::move(columns), rows()};
}

const Column& Task::target() const {
  if (roles().target.empty()) throw DataError{"the task has no target; name one in its roles"};
  return role_columns()[roles().target];
}

const Labels& Task::labels() const {
  const std::scoped_lock lock{state_->labels_mutex};
  if (!state_->labels) state_->labels = labels_of(target(), roles().target);
  return *state_->labels;
}

const Classes& Task::source_classes() const { return state_->source_classes; }

const Array<double>& Task::weights() const { return state_->weights; }

const Array<std::size_t>& Task::source_rows() const { return state_->source_rows; }

Task Task::take(std::span<const std::size_t> rows) const {
  Table features = features_.take(rows);
  Table columns = role_columns().take(rows);
  Task taken = *this;
  taken.features_ = std::move(features);
  taken.state_ = std::make_shared<State>(roles(), std::move(columns), gather(source_rows(), rows),
                                         source_classes(), declarations());
  return taken;
}

Task Task::with_features(Table features) const {
  if (features.rows() != rows()) {
    throw DataError{"the new features have {} rows; the task has {}", features.rows(), rows()};
  }
  Task changed = *this;
  changed.features_ = std::move(features);
  if (!is_profiled_ || declarations().columns().empty()) return changed;

  // A declaration speaks of a column as it came, and not of what a step made of it.
  changed.state_ = state_->with(declarations().filtered([&](const Declaration& declared) {
    const Column* before = features_.find(declared.name);
    const Column* after = changed.features_.find(declared.name);
    return before == nullptr || after == nullptr || cells_of(*before) == cells_of(*after);
  }));
  refuse_late_features(changed.features_, declarations());
  return changed;
}

const Declarations& Task::declarations() const { return state_->declarations; }

Task Task::with_declarations(const Declarations& declarations) const {
  const Table whole = table();
  for (const Declaration& declared : declarations.columns()) {
    if (declared.known == Known::after_outcome || whole.find(declared.name) != nullptr) continue;
    throw DataError{"column '{}' is declared, but the table lacks it{}", declared.name,
                    suggestion(declared.name, whole.names())};
  }
  this->declarations().require_same_units(declarations);
  refuse_late_features(features_, declarations);
  declarations.check(whole);

  Task declared = *this;
  declared.is_profiled_ = true;  // A model carries its declarations together with its profile.
  const Conventions& given = declarations.conventions();
  declared.state_ =
      state_->with(Declarations{{declarations.columns().begin(), declarations.columns().end()},
                                given == Conventions{} ? this->declarations().conventions() : given});
  return declared;
}

Task Task::unprofiled() const {
  Task inner = *this;
  inner.is_profiled_ = false;
  return inner;
}

Task concat(const Task& top, const Task& bottom) {
  if (top.roles() != bottom.roles()) throw DataError{"cannot join tasks whose roles differ"};
  Rows source_rows{top.source_rows().begin(), top.source_rows().end()};
  source_rows.insert(source_rows.end(), bottom.source_rows().begin(), bottom.source_rows().end());
  Table columns = concat(top.role_columns(), bottom.role_columns());
  const Column classes = top.source_classes().values();
  Classes source_classes;
  if (classes.size() > 0)
    source_classes = labels_of(concat(classes, bottom.source_classes().values()), "").classes;
  Task both{concat(top.features(), bottom.features()),
            std::make_shared<Task::State>(top.roles(), std::move(columns), std::move(source_rows),
                                          source_classes, united(top.declarations(), bottom.declarations()))};
  both.is_profiled_ = top.is_profiled();
  refuse_late_features(both.features(), both.declarations());
  if (both.is_profiled()) both.declarations().check(both.table());
  return both;
}

}  // namespace cauce
