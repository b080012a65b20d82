#include <cauce/core/error.hpp>
#include <cauce/core/likeliest.hpp>
#include <cauce/core/model.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "input_checks.hpp"
#include "model_state.hpp"
#include "non_finite.hpp"

namespace cauce {
namespace {

Table transformed(const detail::ModelState& state, const Table& input) {
  std::optional<Table> output = state.learned->transform(input);
  if (!output)
    throw OptionError{"{} is a {}, so it has no transform", state.name, to_string(state.signature.kind)};
  if (output->rows() != input.rows()) {
    throw DataError{"{} turned {} rows into {}; a step must keep them", state.name, input.rows(),
                    output->rows()};
  }
  return *std::move(output);
}

void require_finite(const Array<double>& outputs, std::size_t rows, std::string_view step_name) {
  if (const auto [nans, infinities] = count_non_finite(std::span{outputs}); nans + infinities == 0) return;
  const auto* first = std::ranges::find_if(outputs, [](double output) { return !std::isfinite(output); });
  throw DataError{"{} gave {} for row index {}; its values are too large to compute with", step_name, *first,
                  (first - outputs.begin()) % rows};
}

void require_classifier(const Model& model) {
  if (model.kind() == Kind::classifier) return;
  throw OptionError{"{} is a {}, so it has no classes or probabilities", model.name(),
                    to_string(model.kind())};
}

}  // namespace

std::string_view to_string(Kind kind) {
  constexpr std::array names{"transformer", "classifier", "regressor"};
  return names.at(static_cast<std::size_t>(kind));
}

Model detail::make_model(ModelState state) {
  if (state.signature.kind == Kind::transformer) {
    state.outputs = Schema::of(transformed(state, state.signature.inputs.empty_table()));
  }
  return Model{std::make_shared<const ModelState>(std::move(state))};
}

const std::string& Model::name() const { return state_->name; }

const std::vector<Setting>& Model::options() const { return state_->options; }

const Signature& Model::signature() const { return state_->signature; }

const Schema& Model::output_schema() const { return state_->outputs; }

Table Model::checked(const Table& table) const {
  Table conformed = input_schema().conform(table);
  state_->declarations.check(conformed);
  require_cells(conformed, state_->traits, name());
  return conformed;
}

Table Model::transform(const Table& table) const { return transformed(*state_, checked(table)); }

Table Model::inverse_transform(const Table& table) const {
  std::optional<Table> inputs;
  if (kind() == Kind::transformer)
    inputs = state_->learned->inverse_transform(output_schema().conform(table), signature());
  if (!inputs) throw OptionError{"{} has no inverse", name()};
  return *std::move(inputs);
}

Array<double> Model::outputs(const Table& table) const {
  std::optional<Array<double>> outputs;
  if (kind() != Kind::transformer) outputs = state_->learned->predict(checked(table));
  if (!outputs) throw OptionError{"{} is a transformer, so it cannot predict", name()};
  if (const std::size_t expected = table.rows() * signature().output_count(); outputs->size() != expected) {
    throw DataError{"{} gave {} outputs for {} rows; expected {}", name(), outputs->size(), table.rows(),
                    expected};
  }
  require_finite(*outputs, table.rows(), name());
  return *std::move(outputs);
}

Rows Model::choose(const Array<double>& outputs) const {
  require_classifier(*this);
  if (std::optional<Rows> chosen = state_->learned->choose(outputs)) return *std::move(chosen);
  return likeliest_classes(outputs, classes().size());
}

Column Model::decide(const Array<double>& outputs) const {
  return kind() == Kind::classifier ? classes().values().take(choose(outputs)) : Column::of_numbers(outputs);
}

Table Model::probabilities(const Array<double>& outputs) const {
  require_classifier(*this);
  const std::size_t rows = outputs.size() / classes().size();
  std::vector<NamedColumn> columns;
  for (const std::string& label : classes().names().levels()) {
    columns.push_back({label, Column::of_numbers(outputs.slice(columns.size() * rows, rows))});
  }
  return Table{std::move(columns)};
}

Table Model::statistics() const { return state_->learned->statistics(signature()); }

std::span<const FittedPart> Model::parts() const { return state_->learned->parts(); }

const Model& Model::part(std::string_view path) const {
  const std::string_view first = path.substr(0, path.find('.'));
  Names names;
  for (const auto& [part_name, model] : parts()) {
    if (part_name == first) return first == path ? model : model.part(path.substr(first.size() + 1));
    names.push_back(part_name);
  }
  throw OptionError{"{} has no part '{}'{}", name(), first, suggestion(first, names)};
}

const void* Model::learned_as(const std::type_info& type, std::string_view step_name) const {
  if (const void* learned = state_->learned->as(type)) return learned;
  throw OptionError{"the model is a fitted {}; expected {}", name(), step_name};
}

void Model::save(const std::filesystem::path& path) const {
  ArchiveWriter archive;
  archive.put_model(*this);
  archive.save(path, "model");
}

Model Model::load(const std::filesystem::path& path, const Registry& registry) {
  return ArchiveReader::open(path, "model", registry).model();
}

}  // namespace cauce
