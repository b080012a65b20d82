#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/column_transformer.hpp>

#include <algorithm>
#include <set>

namespace cauce {
namespace {

/// The names of the columns that are in `chosen`, or else those that are not, in the table's order.
Names among(const Table& table, const std::set<std::string>& chosen, bool wanted) {
  Names names = table.names();
  std::erase_if(names, [&](const std::string& name) { return chosen.contains(name) != wanted; });
  return names;
}

/// The parts that give something, with their columns by name. The remainder is one of them.
std::vector<Part> working_parts(std::span<const Part> parts, Remainder remainder, const Table& features) {
  std::vector<Part> working;
  std::set<std::string> picked;
  for (const Part& part : parts) {
    Names names = part.columns.pick(features);
    picked.insert(names.begin(), names.end());
    if (!names.empty() && part.step.name() != Drop::name)
      working.emplace_back(part.name, std::move(names), part.step);
  }
  if (Names rest = among(features, picked, false); remainder == Remainder::passthrough && !rest.empty()) {
    working.emplace_back("remainder", std::move(rest), Passthrough{});
  }
  return working;
}

/// The parts to fit on a task that has only the transformer's inputs, and so not the columns it drops.
std::vector<Part> parts_to_fit(const ColumnTransformer& transformer, const Task& task) {
  std::vector<Part> kept = transformer.parts;
  std::erase_if(kept, [](const Part& part) { return part.step.name() == Drop::name; });
  return working_parts(kept, transformer.remainder, task.features());
}

std::string output_name(const ColumnTransformer::Learned& learned, const FittedPart& part,
                        const std::string& name) {
  return learned.prefix_names ? part.name + "__" + name : name;
}

Table side_by_side(const ColumnTransformer::Learned& learned, std::span<const Table> outputs,
                   std::size_t rows) {
  std::vector<NamedColumn> columns;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const auto& [name, column] : outputs[i].columns()) {
      columns.push_back({output_name(learned, learned.parts[i], name), column});
    }
  }
  return {std::move(columns), rows};
}

}  // namespace

Traits ColumnTransformer::traits() const { return composite_traits(parts); }

void ColumnTransformer::declare(Options& options) {
  options.add("remainder", remainder, {"drop", "passthrough"},
              "What becomes of the columns that no part picks");
  options.add("prefix_names", prefix_names, "Name each output after its part, as in num__age");
  options.add_parts(parts);
}

Names ColumnTransformer::inputs(const Table& features) const {
  std::set<std::string> used;
  for (const Part& part : working_parts(parts, remainder, features)) {
    for (std::string& column : part.columns.pick(features)) used.insert(std::move(column));
  }
  if (used.empty())
    throw DataError{"ColumnTransformer picks no column; the features are {}", quoted_list(features.names())};
  return among(features, used, true);
}

ColumnTransformer::Learned ColumnTransformer::learn(const Task& task) const {
  Learned learned{{}, prefix_names};
  for (const Part& part : parts_to_fit(*this, task))
    learned.parts.push_back({part.name, part.step.fit(part.select(task))});
  return learned;
}

std::pair<ColumnTransformer::Learned, Table> ColumnTransformer::learn_transform(const Task& task) const {
  Learned learned{{}, prefix_names};
  std::vector<Table> outputs;
  for (const Part& part : parts_to_fit(*this, task)) {
    auto [fitted, output] = part.step.fit_transform(part.select(task));
    learned.parts.push_back({part.name, std::move(fitted)});
    outputs.push_back(output.features());
  }
  return {learned, side_by_side(learned, outputs, task.rows())};
}

Table ColumnTransformer::Learned::transform(const Table& table) const {
  std::vector<Table> outputs;
  outputs.reserve(parts.size());
  for (const FittedPart& part : parts) outputs.push_back(part.model.transform(table));
  return side_by_side(*this, outputs, table.rows());
}

Table ColumnTransformer::Learned::inverse_transform(const Table& table, const Signature& signature) const {
  std::vector<NamedColumn> restored;
  std::set<std::string> seen;
  for (const FittedPart& part : parts) {
    std::vector<NamedColumn> outputs;
    for (const std::string& output : part.model.output_schema().names()) {
      outputs.push_back({output, table[output_name(*this, part, output)]});
    }
    const Table inputs = part.model.inverse_transform({std::move(outputs), table.rows()});
    std::ranges::copy_if(inputs.columns(), std::back_inserter(restored),
                         [&](const NamedColumn& named) { return seen.insert(named.name).second; });
  }
  return Table{std::move(restored), table.rows()}.select(among(signature.inputs.empty_table(), seen, true));
}

void ColumnTransformer::Learned::plan_row(RowPlan& plan) const {
  for (const FittedPart& part : parts) plan.give(plan.run(part.model, plan.inputs()));
}

void Passthrough::Learned::plan_row(RowPlan& plan) { plan.give(plan.inputs()); }

void ColumnTransformer::Learned::save(ArchiveWriter& archive) const {
  archive.put_parts(parts);
  archive.put("prefix_names", prefix_names);
}

ColumnTransformer::Learned ColumnTransformer::Learned::load(const ArchiveReader& archive,
                                                            const Signature& /*signature*/) {
  return {archive.parts(), archive.get<bool>("prefix_names")};
}

}  // namespace cauce
