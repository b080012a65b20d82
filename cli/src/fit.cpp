#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>

#include <fmt/format.h>

#include "recipes.hpp"
#include "session.hpp"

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
    throw OptionError{"give --model, one of {}, or --spec", quoted_list(kind_names())};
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

void warn_of_identifiers(const Task& task) {
  constexpr std::size_t fewest_rows = 20;
  for (const auto& [name, column] : task.features().columns()) {
    if (task.rows() < fewest_rows || column.levels().size() < 0.9 * task.rows()) continue;
    warn(
        fmt::format("column '{0}' has another text in nearly every row, so it can only be memorised; pass "
                    "--id {0} or --drop {0}",
                    name));
  }
}

void report(const Session& session, const Model& model, const Task& task) {
  Json json{
      {"rows", task.rows()}, {"kind", to_string(model.kind())}, {"features", model.input_schema().names()}};
  std::string purpose;
  if (model.kind() != Kind::transformer) {
    json["target"] = task.roles().target;
    purpose = fmt::format(" to predict '{}', a quantity", task.roles().target);
  }
  if (model.kind() == Kind::classifier) {
    const std::span<const std::string> labels = model.classes().names().levels();
    json["classes"] = labels;
    purpose = fmt::format(" to predict '{}', one of {}", task.roles().target, quoted_list(labels));
  }
  const bool guessed = session.request.roles.problem == Problem::automatic && model.classes().size() > 2;
  if (guessed && is_numeric(task.target().type()))
    purpose += " (if it is a quantity, pass --task regression)";
  const std::string output = session.request.output.string();
  json["output"] = output;
  session.finish(json, fmt::format("Fitted on {} rows and {} columns{}.\nSaved {}\n", task.rows(),
                                   model.input_schema().size(), purpose, output));
}

}  // namespace

void fit(Session& session) {
  const Request& request = session.request;
  const Recipe recipe = requested_recipe(request, session.program);
  const Roles roles = roles_for(recipe, request.roles);
  session.check_output();

  const Task task = session.read_task(roles);
  const Step step = with_settings(
      task.roles().problem == Problem::regression ? *recipe.regressor : *recipe.classifier, request);
  if (!request.kind.empty() && request.kind != "dummy") warn_of_identifiers(task);
  const Model model = session.timed("fit", [&] { return step.fit(task); });
  model.save(request.output);
  report(session, model, task);
}

}  // namespace cauce::cli
