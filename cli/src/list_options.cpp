#include <cauce/tabular/standard_pipelines.hpp>

#include <fmt/format.h>

#include "recipes.hpp"
#include "session.hpp"

namespace cauce::cli {
namespace {

/// The steps that `name` stands for, each under its heading.
std::vector<Part> steps_named(const std::string& name, const Program& program) {
  std::vector<Part> steps;
  if (std::ranges::count(family_names(), name) > 0) {
    const auto [classifier, regressor] = recipe_for(name, program);
    if (classifier) steps.emplace_back(name + ", for classification", *classifier);
    if (regressor) steps.emplace_back(name + ", for regression", *regressor);
    return steps;
  }
  if (!program.steps.has_step(name)) program.on_unknown_step();
  if (!name.empty()) return {{name, program.steps.step(name)}};
  for (const Step& step : program.steps.steps()) steps.emplace_back(std::string{step.name()}, step);
  return steps;
}

}  // namespace

/// The text is Markdown, so that docs/options.md is this command's output.
void list_options(Session& session) {
  Json json;
  std::string text;
  for (const Part& part : steps_named(session.request.kind, session.program)) {
    text += fmt::format("{}## {}\n\n", text.empty() ? "" : "\n", part.name);
    Json& options = json["steps"][part.name] = Json::array();
    for (const auto& [path, value, allowed, help] : part.step.options()) {
      options.push_back({{"path", path}, {"default", json_of(value)}, {"allowed", allowed}, {"help", help}});
      const std::string spelled = to_string(value);
      text += fmt::format("- `{}={}`: {}{}\n", path, spelled.empty() ? "none" : spelled, help,
                          allowed.empty() ? "" : " (" + allowed + ')');
    }
    if (options.empty()) text += "No options.\n";
  }
  session.finish(std::move(json), text);
}

}  // namespace cauce::cli
