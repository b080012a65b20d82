#include <cauce/core/categories.hpp>
#include <cauce/core/describe.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/profile.hpp>

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "session.hpp"

namespace cauce::cli {
namespace {

/// A safetensors file starts with its header's length in 8 bytes, and then that header's brace.
bool is_model_file(const std::filesystem::path& path) {
  std::error_code absent;
  if (path.extension() == ".cauce") return true;
  if (!is_regular_file(path, absent)) return false;
  std::array<char, 9> start{};
  std::ifstream{path, std::ios::binary}.read(start.data(), start.size());
  return start[7] == 0 && start[8] == '{';
}

Json json_of(const Field& field) {
  Json json{{"name", field.name}, {"type", to_string(field.type)}};
  if (field.levels.size() > 0) json["levels"] = field.levels.levels();
  return json;
}

/// The model's inputs, with what is declared of them and what training showed.
Json json_of_inputs(const Model& model) {
  const Declarations& declared = declarations_of(model);
  const Json declarations = Json::parse(declared.to_json())["columns"];
  const std::optional<Profile> profile = profile_of(model);
  Json inputs = Json::array();
  for (const Field& field : model.input_schema().fields()) {
    Json input = json_of(field);
    if (const Declaration* declaration = declared.find(field.name)) {
      input["declared"] = declarations[declaration - declared.columns().data()];
      input["declared"].erase("name");
    }
    if (profile) {
      const ColumnProfile& column = profile->columns[inputs.size()];
      input["missing_share"] = column.missing_share;
      if (!column.quantiles.empty()) input["range"] = {column.quantiles.front(), column.quantiles.back()};
    }
    inputs.push_back(std::move(input));
  }
  return inputs;
}

Table table_of_inputs(const Model& model, const Json& inputs) {
  Names types;
  Names values;
  Names declared;
  for (const Json& input : inputs) {
    types.push_back(input["type"]);
    values.push_back(input.contains("levels") ? quoted_list(input["levels"].get<Names>(), 5) : "");
    if (input.contains("range"))
      values.back() =
          fmt::format("{:.6g} to {:.6g}", input["range"][0].get<double>(), input["range"][1].get<double>());
    declared.push_back(input.contains("declared") ? input["declared"].dump() : "");
  }
  const Table table{{"column", Column::of_names(model.input_schema().names())},
                    {"type", Column::of_names(types)},
                    {"in training", Column::of_names(values)}};
  return declarations_of(model).columns().empty() ? table
                                                  : table.with("declared", Column::of_names(declared));
}

/// Adds the step at `path` and, after it, each of its parts.
void describe_steps(const Model& model, const std::string& path, Json& steps, std::string& text) {
  Json step{{"path", path}, {"step", model.name()}, {"options", Json::object()}};
  std::string heading = (path.empty() ? "" : path + ": ") + model.name();
  for (const Setting& option : model.options()) {
    step["options"][option.name] = cli::json_of(option.value);
    heading += fmt::format(" {}={}", option.name, to_string(option.value));
  }
  const Table statistics = model.statistics();
  step["statistics"] = cli::json_of(statistics);
  steps.push_back(std::move(step));
  if (model.parts().empty() || statistics.rows() > 0) text += '\n' + heading + '\n';
  if (statistics.rows() > 0) text += to_string(statistics, 30) + '\n';
  for (const auto& [name, part] : model.parts())
    describe_steps(part, path.empty() ? name : fmt::format("{}.{}", path, name), steps, text);
}

void inspect_model(Session& session) {
  const Model model = Model::load(session.request.data, session.program.steps);
  const Roles& roles = model.signature().roles;
  Json json{{"contents", "model"}, {"kind", to_string(model.kind())}};
  std::string text = fmt::format("A {}", to_string(model.kind()));
  if (model.kind() != Kind::transformer) {
    json["target"] = roles.target;
    text += fmt::format(" that predicts '{}'", roles.target);
  }
  if (model.kind() == Kind::classifier) {
    json["classes"] = model.classes().names().levels();
    text += ", one of " + quoted_list(model.classes().names().levels());
  }
  if (!roles.positive.empty()) {
    json["positive"] = roles.positive;
    text += fmt::format(" (positive: '{}')", roles.positive);
  }
  json["schema"] = json_of_inputs(model);
  text += "\n\n" + to_string(table_of_inputs(model, json["schema"]), SIZE_MAX) + '\n';
  describe_steps(model, "", json["steps"], text);
  session.finish(std::move(json), text);
}

void inspect_table(Session& session) {
  const Request& request = session.request;
  const Table table = session.timed("read", [&] { return read_table(request.data, request.reading); });
  const Table description = request.described_by.empty() ? describe(table).drop({"rows"})
                                                         : describe_by(table, request.described_by);
  Json json{{"contents", "table"}, {"rows", table.rows()}, {"schema", Json::array()}};
  if (request.json) {
    for (const auto& [name, column] : table.columns()) {
      const Dictionary levels =
          column.type() == ColumnType::category ? categorize(column).levels() : Dictionary{};
      json["schema"].emplace_back(json_of(Field{name, column.type(), levels}))["missing"] =
          column.missing_count();
    }
    json["description"] = cli::json_of(description);
  }
  session.finish(std::move(json),
                 fmt::format("{} rows\n\n{}\n", table.rows(), to_string(description, SIZE_MAX)));
}

}  // namespace

void inspect(Session& session) {
  is_model_file(session.request.data) ? inspect_model(session) : inspect_table(session);
}

}  // namespace cauce::cli
