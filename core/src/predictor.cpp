#include <cauce/core/ascii.hpp>
#include <cauce/core/date_spelling.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/core/profile.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "cell_text.hpp"
#include "row_program.hpp"
#include "speller.hpp"

namespace cauce {
namespace {

using detail::CellValue;

/// A count with one writer, which so needs no locked instruction.
class Counter {
 public:
  void add() { count_.store(get() + 1, std::memory_order_relaxed); }
  std::uint64_t get() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_ = 0;
};

/// Writes a value into the cell of a field, and returns whether the field can take it.
struct Assignment {
  const Field& field;
  CellValue& cell;
  Speller& speller;

  bool operator()(std::monostate) const { return true; }

  bool operator()(double number) const {
    cell.number = number;
    return std::isnan(number) || (is_numeric(field.type) && !std::isinf(number));
  }

  bool operator()(std::int64_t integer) const {
    if (!is_numeric(field.type)) {
      Digits digits;
      return field.type != ColumnType::timestamp && (*this)(spell(integer, digits));
    }
    cell.set_integer(integer);
    return true;
  }

  bool operator()(bool truth) const {
    if (is_numeric(field.type)) return (*this)(std::int64_t{truth});
    return (*this)(std::string_view{truth ? "true" : "false"});
  }

  bool operator()(FieldValue::Time moment) const {
    cell.set_integer(moment.time_since_epoch().count());
    return field.type == ColumnType::timestamp;
  }

  bool operator()(std::string_view text) const {
    if (is_numeric(field.type)) {
      if (const auto integer = parse_number<std::int64_t>(text); integer && *integer != 0)
        return (*this)(*integer);
      cell.number = parse_number<double>(text).value_or(missing_number);
      return std::isfinite(cell.number);
    }
    if (field.type == ColumnType::timestamp) {
      const std::optional<std::int64_t> moment = spelled_date(text, DateOrder::day_first);
      cell.set_integer(moment.value_or(missing_integer));
      return moment && moment == spelled_date(text, DateOrder::month_first);
    }
    cell.set_level(text, speller.find(text));
    return field.type == ColumnType::category || cell.code != new_level;
  }
};

FieldValue value_at(const Column& column, std::size_t row) {
  if (column.is_missing(row)) return std::nullopt;
  if (double number = 0; column.type() == ColumnType::number) return column.numbers(row, {&number, 1})[0];
  if (column.type() == ColumnType::integer) return column.integers()[row];
  if (column.type() == ColumnType::timestamp)
    return FieldValue::Time{FieldValue::Time::duration{column.integers()[row]}};
  const Code code = column.codes()[row];
  return code == missing_code ? FieldValue{std::nullopt} : FieldValue{column.levels()[code]};
}

std::string described(const FieldValue& value) {
  const auto describe = []<class T>(const T& held) -> std::string {
    if constexpr (std::same_as<T, std::string_view>) return fmt::format("the text '{:.100}'", held);
    if constexpr (std::is_arithmetic_v<T>) return fmt::format("the value {}", held);
    return "a time";
  };
  return std::visit(describe, value.variant());
}

std::string expected_of(const Field& field) {
  if (is_numeric(field.type)) return "a finite number";
  if (field.type == ColumnType::timestamp) return "a time such as 2024-03-31T12:00:00Z";
  return fmt::format("{} {}", field.type == ColumnType::category ? "a text, such as" : "one of",
                     quoted_list(field.levels.levels(), 3));
}

const Dictionary& labels_of(const Model& model) {
  if (model.kind() == Kind::classifier) return model.classes().names();
  throw OptionError{"{} is a {}, so it has no classes or probabilities", model.name(),
                    to_string(model.kind())};
}

std::size_t position_of(std::string_view label, const Model& model) {
  const Dictionary& labels = labels_of(model);
  if (const Code code = labels.find(label); code != missing_code) return code;
  throw OptionError{"the model has no class '{}'{}", label, suggestion(label, labels.levels())};
}

}  // namespace

double Prediction::value() const {
  if (model_->kind() == Kind::regressor) return outputs_[0];
  throw OptionError{"{} is a {}, so it predicts no single number", model_->name(), to_string(model_->kind())};
}

std::size_t Prediction::class_position() const { return position_of(label(), *model_); }

const std::string& Prediction::label() const { return labels_of(*model_)[chosen_]; }

double Prediction::probability(std::string_view label) const { return outputs_[position_of(label, *model_)]; }

Novelties& Novelties::operator+=(const Novelties& other) {
  if (rows == 0 && fields.empty()) return *this = other;
  if (!std::ranges::equal(fields, other.fields, {}, &OfField::name, &OfField::name))
    throw OptionError{"the novelties of models with other fields cannot be added"};
  rows += other.rows;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i].new_levels += other.fields[i].new_levels;
    fields[i].missing += other.fields[i].missing;
    fields[i].out_of_range += other.fields[i].out_of_range;
  }
  return *this;
}

struct Predictor::State {
  struct Input {
    CellValue value;
    CellRef cell;
    std::uint64_t last_row = 0;  // The row in which it was last set.
    Speller speller;
    Range seen;  // The numbers of training.
    Counter out_of_range;
    Counter new_levels;
    Counter missing;
  };

  explicit State(Model its_model)
      : model{std::move(its_model)}, names{model.input_schema().names()}, inputs(names.size()) {
    constexpr std::size_t usual_level_bytes = 256;
    program.watched.resize(inputs.size());
    const std::optional<Profile> profile = profile_of(model);
    CellRefs cells;
    for (Input& input : inputs) {
      input.cell = input.value.cell(model.input_schema()[cells.size()]);
      input.cell.slot = cells.size();
      if (input.cell.code != nullptr) {
        input.speller = Speller{input.cell.field->levels};
        program.respelled.insert(input.cell.code);
        input.value.spelling.reserve(usual_level_bytes);
        program.watched[cells.size()].push_back(input.cell.code);
      }
      if (profile && !profile->columns[cells.size()].quantiles.empty()) {
        const std::vector<double>& quantiles = profile->columns[cells.size()].quantiles;
        input.seen = {quantiles.front(), quantiles.back()};
      }
      program.finite.insert(input.cell.number);
      cells.push_back(input.cell);
    }
    planned = plan_step(program, model, cells);
    for (const CellRef& cell : RowPlan{program, planned}.expanded(planned.outputs)) {
      if (cell.number == nullptr || cell.field->type == ColumnType::timestamp) {
        throw OptionError{"a predictor gives numbers, but {} gives the {} column '{}'", model.name(),
                          to_string(cell.field->type), cell.field->name};
      }
      results.push_back(cell.number);
    }
    outputs.resize(results.size());
  }

  void start_row() {
    ++row;
    fields_set = 0;
  }

  [[noreturn]] void refuse_unset_fields() {
    Names unset;
    for (const Input& input : inputs) {
      if (input.last_row != row) unset.push_back(input.cell.field->name);
    }
    start_row();
    throw DataError{"the row lacks the field{} {}; set each one, if only to missing",
                    unset.size() > 1 ? "s" : "", quoted_list(unset)};
  }

  void count_novelties() {
    rows.add();
    for (std::size_t slot = 0; Input& input : inputs) {
      const std::vector<const Code*>& codes = program.watched[slot++];
      if (input.cell.is_missing()) {
        input.missing.add();
      } else if (std::ranges::any_of(codes, [](const Code* code) { return *code == new_level; })) {
        input.new_levels.add();
      } else if (input.value.number < input.seen.low || input.value.number > input.seen.high) {
        input.out_of_range.add();
      }
    }
  }

  Model model;
  Dictionary names;
  std::vector<Input> inputs;
  detail::RowProgram program;
  detail::PlannedStep planned{};
  std::vector<const double*> results;
  std::vector<double> outputs;
  std::uint64_t row = 1;
  std::size_t fields_set = 0;
  Counter rows;
};

Predictor Model::predictor() const { return Predictor{*this}; }

Predictor::Predictor(Model model) : state_{std::make_unique<State>(std::move(model))} {}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

const Model& Predictor::model() const { return state_->model; }

Predictor::Slot Predictor::slot(std::string_view name) const {
  if (const Code code = state_->names.find(name); code != missing_code) return static_cast<Slot>(code);
  throw DataError{"the model has no field '{}'{}", name, suggestion(name, state_->names.levels())};
}

Predictor& Predictor::set(std::string_view name, const FieldValue& value) {
  // Fields mostly come in the model's order, and then need no hashing.
  const std::size_t next = state_->fields_set;
  if (next < state_->inputs.size() && state_->inputs[next].cell.field->name == name)
    return set(Slot{next}, value);
  const Code code = state_->names.find(name);
  return code == missing_code ? *this : set(static_cast<Slot>(code), value);
}

Predictor& Predictor::set(Slot slot, const FieldValue& value) {
  State& state = *state_;
  const auto position = static_cast<std::size_t>(slot);
  if (position >= state.inputs.size()) {
    clear();
    throw DataError{"there is no slot {}; the model has {} fields", position, state.inputs.size()};
  }
  State::Input& input = state.inputs[position];
  const Field& field = *input.cell.field;
  input.value.set_missing();
  if (!std::visit(Assignment{field, input.value, input.speller}, value.variant())) {
    clear();
    throw DataError{"field '{}' has {}; expected {}", field.name, described(value), expected_of(field)};
  }
  state.fields_set += std::exchange(input.last_row, state.row) != state.row ? 1 : 0;
  return *this;
}

Predictor& Predictor::set_row(const Table& table, std::size_t row) {
  clear();
  if (row >= table.rows())
    throw DataError{"there is no row index {} in a table of {} rows", row, table.rows()};
  for (const auto& [name, column] : table.columns()) set(name, value_at(column, row));
  return *this;
}

void Predictor::clear() { state_->start_row(); }

Prediction Predictor::predict() {
  State& state = *state_;
  if (state.fields_set != state.inputs.size()) state.refuse_unset_fields();
  state.start_row();
  for (const std::function<void()>& work : state.program.work) work();
  std::ranges::transform(state.results, state.outputs.begin(), [](const double* result) { return *result; });
  state.count_novelties();
  const bool has_rule = state.planned.choose && state.model.kind() == Kind::classifier;
  return {state.model, state.outputs,
          has_rule ? state.planned.choose(state.outputs)
                   : std::ranges::max_element(state.outputs) - state.outputs.begin()};
}

Explanation Predictor::explain(std::optional<std::string_view> label) {
  const Prediction prediction = predict();
  const auto& [split, scores] = state_->planned.explainer;
  if (!split) throw OptionError{"only a linear model or trees, alone or ending a pipeline, can be explained"};
  Explanation explanation;
  explanation.is_score = scores > 0;
  std::size_t output = 0;
  if (label || model().kind() == Kind::classifier) {
    explanation.label = label.value_or(prediction.label());
    output = position_of(explanation.label, model());
  }
  const CellRefs& cells = state_->planned.explained;
  std::vector<double> of_cells(cells.size());
  const double sign = scores == 1 && output == 0 ? -1 : 1;
  explanation.total = explanation.baseline = sign * split(scores == 1 ? 0 : output, of_cells);

  Names columns = model().input_schema().names();
  std::vector<double> contributions(columns.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Code namesake = state_->names.find(cells[i].field->name);
    const std::size_t place = cells[i].slot.value_or(namesake != missing_code ? namesake : columns.size());
    if (place == columns.size()) columns.push_back(cells[i].field->name);
    contributions.resize(columns.size());
    contributions[place] += sign * of_cells[i];
    explanation.total += sign * of_cells[i];
  }
  explanation.contributions = {{"column", Column::of_names(columns)},
                               {"contribution", Column::of_numbers(std::move(contributions))}};
  return explanation;
}

Novelties Predictor::novelties() const {
  Novelties counts{state_->rows.get(), {}};
  for (const State::Input& input : state_->inputs)
    counts.fields.push_back(
        {input.cell.field->name, input.new_levels.get(), input.missing.get(), input.out_of_range.get()});
  return counts;
}

}  // namespace cauce
