#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>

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

Table schema_table(const Schema& schema) {
  Names types;
  Names levels;
  for (const Field& field : schema.fields()) {
    types.emplace_back(to_string(field.type));
    levels.push_back(field.levels.size() == 0 ? "" : quoted_list(field.levels.levels(), 5));
  }
  return {{"column", Column::of_names(schema.names())},
          {"type", Column::of_names(types)},
          {"levels", Column::of_names(levels)}};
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
    describe_steps(part, path.empty() ? name : path + '.' + name, steps, text);
}

void inspect_model(Session& session) {
  const Model model = SavedModel::load(session.request.data, session.program.steps).model;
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
  json["schema"] = Json::array();
  for (const Field& field : model.input_schema().fields()) json["schema"].push_back(json_of(field));
  text += "\n\n" + to_string(schema_table(model.input_schema()), SIZE_MAX) + '\n';
  describe_steps(model, "", json["steps"], text);
  session.finish(std::move(json), text);
}

void inspect_table(Session& session) {
  const Table table =
      session.timed("read", [&] { return read_csv(session.request.data, session.request.reading); })
          .map([](const Column& column, std::size_t) {
            return column.type() == ColumnType::category ? categorize(column) : column;
          });
  Json json{{"contents", "table"}, {"rows", table.rows()}, {"schema", Json::array()}};
  std::vector<std::int64_t> missing;
  for (const auto& [name, column] : table.columns()) {
    missing.push_back(column.missing_count());
    json["schema"].emplace_back(json_of(Field{name, column.type(), column.levels()}))["missing"] =
        missing.back();
  }
  const Table shown = schema_table(Schema::of(table)).with("missing", Column::of_integers(missing));
  session.finish(std::move(json),
                 fmt::format("{} rows\n\n{}\n", table.rows(),
                             to_string(shown.select({"column", "type", "missing", "levels"}), SIZE_MAX)));
}

}  // namespace

void inspect(Session& session) {
  is_model_file(session.request.data) ? inspect_model(session) : inspect_table(session);
}

}  // namespace cauce::cli
