#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/wrappers.hpp>

namespace cauce {
namespace {

bool keeps_one_column(const Model& transformer) {
  return transformer.input_schema().size() == 1 && transformer.output_schema().size() == 1 &&
         is_numeric(transformer.output_schema()[0].type);
}

}  // namespace

TransformedTargetRegressor::TransformedTargetRegressor() : TransformedTargetRegressor{Ridge{}, SignedLog{}} {}

Traits TransformedTargetRegressor::traits() const {
  Traits traits = composite_traits(parts);
  traits.kind = Kind::regressor;
  return traits;
}

Names TransformedTargetRegressor::inputs(const Table& features) const {
  if (parts.size() != 2 || parts[0].step.traits().kind != Kind::regressor) {
    throw OptionError{"{} must have two parts: a regressor, and then a transformer", name};
  }
  return parts[0].inputs(features);
}

TransformedTargetRegressor::Learned TransformedTargetRegressor::learn(const Task& task) const {
  const std::string& target = task.roles().target;
  const Task alone = Task{task.role_columns(), {.weight = task.roles().weight}}.unprofiled();
  const auto [transformer, output] =
      parts[1].step.fit_transform(alone.with_features({{target, task.target()}}));
  if (!keeps_one_column(transformer))
    throw OptionError{"{} must turn the target into one column of numbers", transformer.name()};
  transformer.inverse_transform(output.features().slice(0, 1));  // Fails now if it has no inverse.

  Roles roles = task.roles();
  roles.problem = Problem::regression;
  const Task transformed = Task{task.table().with(target, output.features()[0]), roles}.unprofiled();
  return {{{parts[0].name, parts[0].step.fit(parts[0].select(transformed))}, {parts[1].name, transformer}}};
}

Array<double> TransformedTargetRegressor::Learned::predict(const Table& table) const {
  const Model& transformer = parts[1].model;
  return transformer
      .inverse_transform({{transformer.output_schema()[0].name, parts[0].model.predict(table)}})[0]
      .numbers();
}

void TransformedTargetRegressor::Learned::plan_row(RowPlan& plan) const {
  plan.give(plan.run_inverse(parts[1].model, plan.run(parts[0].model, plan.inputs())));
}

TransformedTargetRegressor::Learned TransformedTargetRegressor::Learned::load(
    const ArchiveReader& archive, const Signature& /*signature*/) {
  Learned learned{archive.parts()};
  archive.require(learned.parts.size() == 2 && learned.parts[0].model.kind() == Kind::regressor &&
                      keeps_one_column(learned.parts[1].model),
                  "it holds a regressor and a transformer of one column");
  return learned;
}

}  // namespace cauce
