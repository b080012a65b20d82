#include "recipes.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/tabular/audit.hpp>
#include <cauce/tabular/standard_pipelines.hpp>

#include <fmt/format.h>

namespace cauce::cli {
namespace {

Step described_in(const std::filesystem::path& spec, const Program& program) {
  const Array<std::byte> bytes = read_file(spec);
  try {
    return Step::from_json({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, program.steps);
  } catch (const OptionError& error) {
    if (is_regular_file(spec)) program.on_unknown_step();  // A pipe cannot be read a second time.
    throw OptionError{"'{}': {}", spec.string(), error.what()};
  }
}

Recipe requested_recipe(const Request& request, const Program& program) {
  if (!request.kind.empty()) return recipe_for(request.kind, program);
  if (request.spec.empty())
    throw OptionError{"give --model, one of {}, or --spec", quoted_list(family_names())};
  const Step step = described_in(request.spec, program);
  if (step.traits().kind == Kind::classifier) return {step, {}};
  if (step.traits().kind == Kind::regressor) return {{}, step};
  return {step, step};
}

Step with_settings(Step step, const Request& request) {
  for (const Setting& option : step.options()) {
    if (request.seed && ('.' + option.name).ends_with(".seed")) step = step.with(option.name, *request.seed);
  }
  for (const std::string_view setting : request.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw OptionError{"--set has '{}'; expected PATH=VALUE", setting};
    step = step.with(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return step;
}

/// The requested roles, with the problem settled if the recipe does only one.
Roles roles_for(const Recipe& recipe, Roles roles) {
  if (recipe.classifier && recipe.regressor) return roles;
  const Problem only = recipe.classifier ? Problem::classification : Problem::regression;
  if (roles.problem != Problem::automatic && roles.problem != only) {
    throw OptionError{"that model does only {}, which --task rules out",
                      recipe.classifier ? "classification" : "regression"};
  }
  roles.problem = only;
  return roles;
}

}  // namespace

Recipe recipe_for(std::string_view kind, const Program& program) {
  const auto pipeline = [&](Kind wanted) -> std::optional<Step> {
    const std::string_view model = step_of_family(kind, wanted);
    if (model.empty()) return std::nullopt;
    if (!program.steps.has_step(model)) program.on_unknown_step();
    return standard_pipeline(kind, wanted, program.steps);
  };
  return {pipeline(Kind::classifier), pipeline(Kind::regressor)};
}

Job requested_job(Session& session, Grouping grouping) {
  const Request& request = session.request;
  const Recipe recipe = requested_recipe(request, session.program);
  const Roles roles = roles_for(recipe, request.roles);
  session.check_output();

  Task task = session.read_task(roles);
  if (grouping == Grouping::by_repeating_id) task = with_repeating_id_as_group(task);
  const Step step = with_settings(
      task.roles().problem == Problem::regression ? *recipe.regressor : *recipe.classifier, request);
  if (!request.kind.empty() && request.kind != "dummy") {
    // With no target, the audit looks only for ids.
    for (const AuditFinding& finding : audit(task.features()))
      warn(fmt::format("{0}; pass --id {1} or --drop {1}", finding.message, finding.column));
  }
  return {step, task};
}

std::string target_in_words(const Request& request, const Task& task) {
  const Roles& roles = task.roles();
  if (roles.problem == Problem::regression) return fmt::format("'{}', a quantity", roles.target);
  const Classes& classes = task.labels().classes;
  const bool may_be_a_quantity =
      request.roles.problem == Problem::automatic && classes.size() > 2 && is_numeric(task.target().type());
  return fmt::format("'{}', one of {}{}", roles.target, quoted_list(classes.names().levels()),
                     may_be_a_quantity ? " (if it is a quantity, pass --task regression)" : "");
}

}  // namespace cauce::cli
