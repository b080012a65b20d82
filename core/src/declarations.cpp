#include <cauce/core/categories.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/spelling.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model_state.hpp"

namespace cauce {
namespace {

void validate(const Declaration& declared) {
  const auto require = [&](bool condition, std::string_view fault) {
    if (!condition) throw OptionError{"the declaration of '{}' {}", declared.name, fault};
  };
  require(std::isfinite(declared.min.value_or(0)) && std::isfinite(declared.max.value_or(0)),
          "has a bound that is not finite; leave it out");
  require(!declared.min || !declared.max || *declared.min <= *declared.max, "has its min above its max");
  require(!(declared.min || declared.max) || is_numeric(declared.type.value_or(ColumnType::number)),
          "has a min or a max, which only numbers can have");
  require(Column::of_names(declared.categories).levels().size() == declared.categories.size(),
          "lists a category twice");
}

/// Finds what breaks the declaration of one column.
struct Inspection {
  const Declaration& declared;
  const Column& column;
  std::size_t first_row;
  Names& faults;

  template <class IsFaulty>
  void refuse_rows(IsFaulty is_faulty, std::string_view promise) const {
    std::size_t count = 0;
    std::size_t first = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (is_faulty(row) && count++ == 0) first = row;
    }
    if (count == 0) return;
    const std::string cell =
        column.is_missing(first) ? "a missing value" : fmt::format("'{:.60}'", column.text(first));
    faults.push_back(fmt::format("column '{}' has {} at row index {}{}; it is declared {}", declared.name,
                                 cell, first_row + first, count > 1 ? fmt::format(" ({} in all)", count) : "",
                                 promise));
  }

  void check_numbers() const {
    const Array<double> cells = column.numbers();
    if (declared.type == ColumnType::integer)
      refuse_rows([&](std::size_t row) { return std::floor(cells[row]) < cells[row]; }, "whole");
    // A bound that float32 cannot hold must not refuse the cell that stands for it.
    const auto held = [&](double bound) { return column.floats() ? static_cast<float>(bound) : bound; };
    if (const auto least = declared.min) {
      refuse_rows([&](std::size_t row) { return cells[row] < held(*least); },
                  fmt::format("at least {}", *least));
    }
    if (const auto most = declared.max)
      refuse_rows([&](std::size_t row) { return cells[row] > held(*most); },
                  fmt::format("at most {}", *most));
  }

  void check_categories() const {
    const Dictionary allowed{declared.categories};
    const Array<Code> codes = recode(respell_levels(categorize(column), allowed), allowed).codes();
    refuse_rows([&](std::size_t row) { return std::cmp_greater_equal(codes[row], allowed.size()); },
                "one of " + quoted_list(declared.categories));
  }

  void check() const {
    if (!declared.may_be_missing && column.missing_count() > 0)
      refuse_rows([&](std::size_t row) { return column.is_missing(row); }, "never missing");
    if (column.missing_count() == column.size()) return;

    const bool has_bounds = declared.min || declared.max;
    const ColumnType type = declared.type.value_or(has_bounds ? ColumnType::number : column.type());
    if (is_numeric(type) ? !is_numeric(column.type()) : type != column.type()) {
      faults.push_back(fmt::format("column '{}' has the type {}; it is declared {}", declared.name,
                                   to_string(column.type()), to_string(type)));
      return;
    }
    if (is_numeric(type)) check_numbers();
    if (!declared.categories.empty()) check_categories();
  }
};

}  // namespace

struct Declarations::State {
  std::vector<Declaration> columns;
  Dictionary names;
  Conventions conventions;
};

Declarations::Declarations(std::vector<Declaration> columns, Conventions conventions) {
  Names names;
  for (const Declaration& declared : columns) {
    validate(declared);
    names.push_back(declared.name);
  }
  const Column coded = Column::of_names(names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::cmp_less(coded.codes()[i], i)) throw OptionError{"column '{}' is declared twice", names[i]};
  }
  state_ = std::make_shared<State>(State{std::move(columns), coded.levels(), std::move(conventions)});
}

std::span<const Declaration> Declarations::columns() const {
  if (!state_) return {};
  return state_->columns;
}

const Declaration* Declarations::find(std::string_view name) const {
  const Code position = state_ ? state_->names.find(name) : missing_code;
  return position == missing_code ? nullptr : &state_->columns[position];
}

const Conventions& Declarations::conventions() const {
  static const Conventions none;
  return state_ ? state_->conventions : none;
}

Declarations Declarations::filtered(const std::function<bool(const Declaration&)>& is_kept) const {
  if (std::ranges::all_of(columns(), is_kept)) return *this;
  std::vector<Declaration> kept;
  std::ranges::copy_if(columns(), std::back_inserter(kept), is_kept);
  return Declarations{std::move(kept), conventions()};
}

void Declarations::check(const Table& table, std::size_t first_row) const {
  Names faults;
  for (const Declaration& declared : columns()) {
    if (const Column* column = table.find(declared.name))
      Inspection{declared, *column, first_row, faults}.check();
  }
  if (!faults.empty()) throw DataError{"{}", fmt::join(faults, "\n")};
}

void Declarations::require_same_units(const Declarations& other) const {
  Names faults;
  for (const Declaration& given : other.columns()) {
    const Declaration* own = find(given.name);
    if (own == nullptr || own->unit.empty() || given.unit.empty() || own->unit == given.unit) continue;
    faults.push_back(fmt::format("column '{}' is in '{}'; expected '{}'", given.name, given.unit, own->unit));
  }
  if (!faults.empty()) throw DataError{"{}", fmt::join(faults, "\n")};
}

const Declarations& declarations_of(const Model& model) { return model.state().declarations; }

}  // namespace cauce
