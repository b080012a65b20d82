#include <cauce/core/pipeline.hpp>
#include <cauce/core/row_plan.hpp>

#include <ranges>

namespace cauce {
namespace {

/// Fits each part on the training output of the one before.
std::pair<Pipeline::Learned, Task> fit_in_turn(std::span<const Part> parts, Task task) {
  Pipeline::Learned learned;
  for (const Part& part : parts) {
    auto [fitted, output] = part.step.fit_transform(part.select(task));
    learned.parts.push_back({part.name, std::move(fitted)});
    task = std::move(output);
  }
  return {std::move(learned), std::move(task)};
}

Table through_all_but_last(std::span<const FittedPart> parts, Table table) {
  for (const FittedPart& part : parts.first(parts.size() - 1)) table = part.model.transform(table);
  return table;
}

}  // namespace

Traits composite_traits(std::span<const Part> parts) {
  Traits traits{.takes_missing = true, .takes_categories = true, .takes_timestamps = true};
  for (const Part& part : parts) {
    for (Exemption& exemption : part.step.traits().exemptions)
      traits.exemptions.push_back(std::move(exemption));
  }
  return traits;
}

Traits Pipeline::traits() const {
  Traits traits = composite_traits(parts);
  traits.kind_varies = true;
  if (!parts.empty()) traits.kind = parts.back().step.traits().kind;
  return traits;
}

Names Pipeline::inputs(const Table& features) const {
  return parts.empty() ? Names{} : parts.front().inputs(features);
}

Pipeline::Learned Pipeline::learn(const Task& task) const {
  auto [learned, prepared] = fit_in_turn(std::span{parts}.first(parts.size() - 1), task);
  const Part& last = parts.back();
  learned.parts.push_back({last.name, last.step.fit(last.select(prepared))});
  return std::move(learned);
}

std::pair<Pipeline::Learned, Table> Pipeline::learn_transform(const Task& task) const {
  auto [learned, output] = fit_in_turn(parts, task);
  return {std::move(learned), output.features()};
}

Table Pipeline::Learned::transform(const Table& table) const {
  return parts.back().model.transform(through_all_but_last(parts, table));
}

Table Pipeline::Learned::inverse_transform(Table table, const Signature& /*signature*/) const {
  for (const FittedPart& part : std::views::reverse(parts)) table = part.model.inverse_transform(table);
  return table;
}

Array<double> Pipeline::Learned::predict(const Table& table) const {
  return parts.back().model.outputs(through_all_but_last(parts, table));
}

void Pipeline::Learned::plan_row(RowPlan& plan) const {
  CellRefs cells = plan.inputs();
  for (const FittedPart& part : std::span{parts}.first(parts.size() - 1)) cells = plan.run(part.model, cells);
  plan.forward(parts.back().model, cells);
}

void Pipeline::Learned::plan_inverse(RowPlan& plan) const {
  CellRefs cells = plan.inputs();
  for (const FittedPart& part : std::views::reverse(parts)) cells = plan.run_inverse(part.model, cells);
  plan.give(cells);
}

Pipeline::Learned Pipeline::Learned::load(const ArchiveReader& archive, const Signature& signature) {
  Learned learned{archive.parts()};
  archive.require(!learned.parts.empty(), "a pipeline has at least one step");
  const Model& last = learned.parts.back().model;
  archive.require(last.kind() == signature.kind && last.classes().names() == signature.classes.names(),
                  "a pipeline has the kind and classes of its last step");
  return learned;
}

}  // namespace cauce
