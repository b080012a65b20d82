#include <cauce/core/error.hpp>
#include <cauce/core/row_plan.hpp>

#include <cmath>
#include <unordered_map>

#include "cell_text.hpp"
#include "model_state.hpp"
#include "row_program.hpp"
#include "speller.hpp"

namespace cauce {
namespace {

using detail::PlannedStep;
using detail::RowProgram;

/// An input as a category, whose code `find` gives for each text.
template <class Find>
CellRef coded_by(RowPlan& plan, const CellRef& input, const Find& find) {
  struct Recoded {
    Code code;
    std::string_view text;
    Digits digits;
  };
  Recoded& out = plan.keep(Recoded{});
  const auto code_of = [find](std::string_view text) {
    const Code code = find(text);
    return code == missing_code ? new_level : code;
  };
  if (input.number != nullptr) {
    plan.add([input, code_of, &out] {
      const bool is_exact = input.integer != nullptr && *input.integer != missing_integer;
      out.text = is_exact ? spell(*input.integer, out.digits) : spell(*input.number, out.digits);
      out.code = input.is_missing() ? missing_code : code_of(out.text);
    });
  } else {
    std::vector<Code> codes{missing_code};
    for (const std::string& level : input.field->levels.levels()) codes.push_back(code_of(level));
    plan.add([input, code_of, codes, old = input.field->levels.levels(), &out] {
      const Code code = *input.code;
      out.code = code == new_level ? code_of(*input.text) : codes[code + 1];
      if (out.code == new_level) out.text = code == new_level ? *input.text : old[code];
    });
  }
  return {.code = &out.code, .text = &out.text, .slot = input.slot};
}

/// As `RowPlan::recoded`, but a text also stands for the level that differs from it only by case or space.
CellRef respelled(RowPlan& plan, const CellRef& input, const Dictionary& levels) {
  return coded_by(plan, input, [speller = &plan.keep(Speller{levels})](std::string_view text) {
    return speller->find(text);
  });
}

/// The cells that `schema` names, as `Schema::conform` gives columns.
CellRefs conformed(RowProgram& program, RowPlan& plan, const Schema& schema, const CellRefs& cells) {
  std::unordered_map<std::string_view, const CellRef*> by_name;
  for (const CellRef& cell : cells) by_name.emplace(cell.field->name, &cell);
  CellRefs picked;
  for (const Field& field : schema.fields()) {
    const auto found = by_name.find(field.name);
    const Field* given = found == by_name.end() ? nullptr : found->second->field;
    const bool is_category = field.type == ColumnType::category;
    if (given == nullptr || !(*given == field || (is_numeric(given->type) && is_numeric(field.type)) ||
                              (is_category && given->type == ColumnType::category))) {
      throw DataError{"{} does not get the {} column '{}' that it reads", plan.model().name(),
                      to_string(field.type), field.name};
    }
    picked.push_back(*found->second);
    if (is_category && !(given->levels == field.levels && program.respelled.contains(picked.back().code))) {
      picked.back() = respelled(plan, picked.back(), field.levels);
      program.respelled.insert(picked.back().code);
    }
    picked.back().field = &field;
  }
  return picked;
}

/// Refuses a row that breaks a declaration. Only a row that seems to is made into a table, for the message.
void require_declared(RowPlan& plan, const Declarations& declarations) {
  for (const CellRef& cell : plan.inputs()) {
    const Declaration* declared = declarations.find(cell.field->name);
    if (declared == nullptr) continue;
    const Code* allowed =
        declared->categories.empty() ? nullptr : respelled(plan, cell, Dictionary{declared->categories}).code;
    const auto is_kept = [cell, declared, allowed] {
      if (cell.is_missing()) return declared->may_be_missing;
      if (allowed != nullptr && *allowed == new_level) return false;
      if (cell.number == nullptr) return true;
      const double number = *cell.number;
      return number >= declared->min.value_or(number) && number <= declared->max.value_or(number) &&
             (declared->type != ColumnType::integer || number == std::floor(number));
    };
    plan.add([=, &declarations] {
      if (!is_kept()) declarations.check(detail::table_of({cell}));
    });
  }
}

/// Adds the checks that `require_cells` makes on a table, except those that earlier work has made.
void require_usable(RowProgram& program, const Model& model, const CellRefs& cells) {
  CellRefs finite;
  CellRefs present;
  for (const CellRef& cell : cells) {
    const void* value = cell.number != nullptr ? static_cast<const void*>(cell.number) : cell.code;
    if (cell.number != nullptr && program.finite.insert(value).second) finite.push_back(cell);
    if (model.state().traits.takes_missing || cell.field->type == ColumnType::one_hot) continue;
    if (program.present.insert(value).second) present.push_back(cell);
  }
  if (finite.empty() && present.empty()) return;
  program.work.emplace_back([finite, present, &model] {
    for (const CellRef& cell : finite) {
      if (!std::isinf(*cell.number)) continue;
      throw DataError{"column '{}' has an infinite value; expected a finite number", cell.field->name};
    }
    for (const CellRef& cell : present) {
      if (!cell.is_missing()) continue;
      throw DataError{"column '{}' is missing, which {} cannot take", cell.field->name, model.name()};
    }
  });
}

void require_finite_outputs(RowProgram& program, const Model& model, CellRefs outputs) {
  std::erase_if(outputs, [&](const CellRef& cell) { return !program.present.insert(cell.number).second; });
  if (outputs.empty()) return;
  program.work.emplace_back([outputs, &model] {
    for (const CellRef& cell : outputs) {
      if (std::isfinite(*cell.number)) continue;
      throw DataError{"{} gave {}; the row's values are too large to compute with", model.name(),
                      *cell.number};
    }
  });
}

/// Gives each cell its field, after checking that it holds what the field's type needs.
void describe(CellRefs& cells, const Schema& schema, const Model& model) {
  if (cells.size() != schema.size())
    throw OptionError{"{} plans {} cells; expected {}", model.name(), cells.size(), schema.size()};
  for (std::size_t i = 0; CellRef& cell : cells) {
    cell.field = &schema[i++];
    const ColumnType type = cell.field->type;
    const bool is_whole = type == ColumnType::one_hot     ? cell.code != nullptr
                          : type == ColumnType::category  ? cell.code != nullptr && cell.text != nullptr
                          : type == ColumnType::timestamp ? cell.number != nullptr && cell.integer != nullptr
                                                          : cell.number != nullptr;
    if (!is_whole)
      throw OptionError{"{} plans no {} for column '{}'", model.name(), to_string(type), cell.field->name};
  }
}

/// An estimator's outputs as columns.
Schema output_fields(const Model& estimator) {
  std::vector<Field> fields(estimator.signature().output_count());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].name = std::to_string(i);
  return Schema{std::move(fields)};
}

}  // namespace

PlannedStep detail::plan_step(RowProgram& program, const Model& model, const CellRefs& cells) {
  PlannedStep step{&model};
  RowPlan plan{program, step};
  step.inputs = conformed(program, plan, model.input_schema(), cells);
  require_declared(plan, model.state().declarations);
  require_usable(program, model, step.inputs);

  const bool transforms = model.kind() == Kind::transformer;
  const Schema& outputs = transforms ? model.output_schema() : plan.keep(output_fields(model));
  if (!model.state().learned->plan_row(plan)) {
    plan_through_table(plan, outputs, [&model, transforms](const Table& row) {
      if (transforms) return model.transform(row);
      if (model.kind() == Kind::classifier) return model.predict_proba(row);
      return Table{{"", model.predict(row)}};
    });
    step.choose = [&model](std::span<const double> shares) { return model.choose({shares, nullptr})[0]; };
  }
  describe(step.outputs, outputs, model);
  if (!transforms) require_finite_outputs(program, model, step.outputs);
  return step;
}

const Model& RowPlan::model() const { return *step_.model; }

const CellRefs& RowPlan::inputs() const { return step_.inputs; }

const CellRef& RowPlan::input(std::string_view name) const {
  for (const CellRef& cell : inputs()) {
    if (cell.field->name == name) return cell;
  }
  throw DataError{"{} reads no column '{}'", model().name(), name};
}

CellRefs RowPlan::expanded(const CellRefs& cells) {
  CellRefs numbers;
  for (const CellRef& cell : cells) {
    if (cell.field->type != ColumnType::one_hot) {
      numbers.push_back(cell);
      continue;
    }
    // The first place takes the 1 of a row with no level.
    const std::span<double> places = room(cell.field->levels.size() + 1);
    add([places, code = cell.code, last = missing_code]() mutable {
      places[std::exchange(last, *code) + 1] = 0;
      places[*code + 1] = 1;
    });
    for (const double& place : places.subspan(1))
      numbers.push_back({.number = &place, .slot = cell.slot, .field = cell.field});
  }
  return numbers;
}

void RowPlan::add(std::function<void()> work) { program_.work.push_back(std::move(work)); }

void RowPlan::hold(std::shared_ptr<void> object) { program_.kept.push_back(std::move(object)); }

CellRef RowPlan::recoded(const CellRef& input, const Dictionary& levels) {
  if (input.text != nullptr && input.field->levels == levels) return input;
  return coded_by(*this, input, [levels](std::string_view text) { return levels.find(text); });
}

void RowPlan::count_new_levels(const CellRef& cell) {
  if (cell.slot) program_.watched[*cell.slot].push_back(cell.code);
}

void RowPlan::give(const CellRef& cell) { step_.outputs.push_back(cell); }

void RowPlan::give(const CellRefs& cells) {
  step_.outputs.insert(step_.outputs.end(), cells.begin(), cells.end());
}

void RowPlan::give(std::span<const double> numbers) {
  for (const double& number : numbers) give(CellRef{.number = &number});
}

void RowPlan::choose_by(Chooser chooser) { step_.choose = std::move(chooser); }

void RowPlan::explain_by(Explainer explainer) {
  step_.explainer = std::move(explainer);
  step_.explained = inputs();
}

CellRefs RowPlan::run(const Model& part, const CellRefs& cells) {
  return plan_step(program_, part, cells).outputs;
}

CellRefs RowPlan::run_inverse(const Model& part, CellRefs cells) {
  describe(cells, part.output_schema(), part);
  PlannedStep step{&part, std::move(cells)};
  RowPlan plan{program_, step};
  if (!part.state().learned->plan_inverse(plan)) {
    const auto invert = [&part](const Table& row) { return part.inverse_transform(row); };
    detail::plan_through_table(plan, keep(Schema::of(invert(part.output_schema().empty_table()))), invert);
  }
  return step.outputs;
}

void RowPlan::forward(const Model& part, const CellRefs& cells) {
  PlannedStep inner = plan_step(program_, part, cells);
  inner.model = step_.model;
  inner.inputs = std::move(step_.inputs);
  step_ = std::move(inner);
}

}  // namespace cauce
