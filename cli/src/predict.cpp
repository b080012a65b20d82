#include <cauce/core/error.hpp>
#include <cauce/tabular/evaluate.hpp>

#include <fmt/format.h>

#include "session.hpp"

namespace cauce::cli {
namespace {

/// The columns that the model gives for these rows.
std::vector<NamedColumn> results_of(const Model& model, const Table& table) {
  if (model.kind() == Kind::transformer) {
    const Table transformed = model.transform(table);
    return {transformed.columns().begin(), transformed.columns().end()};
  }
  const Array<double> outputs = model.outputs(table);
  std::vector<NamedColumn> columns{{"prediction", model.decide(outputs)}};
  if (model.kind() == Kind::regressor) return columns;
  const Table probabilities = model.probabilities(outputs);
  for (const auto& [label, column] : probabilities.columns())
    columns.push_back({"probability_" + label, column});
  return columns;
}

}  // namespace

void predict(Session& session) {
  const Request& request = session.request;
  session.check_output();
  const SavedModel saved = SavedModel::load(request.model_file, session.program.steps);
  Names ids = request.roles.ids.empty() ? saved.model.signature().roles.ids : request.roles.ids;
  std::vector<Field> id_fields;
  for (const std::string& id : ids) id_fields.push_back({id, ColumnType::category});
  const Table table = session.read_for(saved, id_fields);
  if (request.roles.ids.empty())
    std::erase_if(ids, [&](const std::string& id) { return table.find(id) == nullptr; });

  std::vector<NamedColumn> columns;
  for (const std::string& id : ids) columns.push_back({id, table[id]});
  std::ranges::move(session.timed("predict", [&] { return results_of(saved.model, table); }),
                    std::back_inserter(columns));
  const Table predictions{std::move(columns), table.rows()};

  Json json{{"rows", table.rows()}};
  if (request.output.empty()) {
    if (request.json) json["predictions"] = json_of(predictions);
    return session.finish(std::move(json), request.json ? "" : to_csv(predictions));
  }
  write_csv(predictions, request.output);
  json["output"] = request.output.string();
  session.finish(json, fmt::format("Wrote {} rows to {}\n", table.rows(), request.output.string()));
}

void evaluate(Session& session) {
  const SavedModel saved = SavedModel::load(session.request.model_file, session.program.steps);
  const Model& model = saved.model;
  if (model.kind() == Kind::transformer)
    throw OptionError{"the model is a transformer, so there is nothing to score"};
  const Roles& roles = model.signature().roles;
  const Column& labels = model.classes().values();
  std::vector<Field> more{{roles.target, labels.type(), labels.levels()}};
  if (!roles.weight.empty()) more.push_back({roles.weight});
  const Table table = session.read_for(saved, std::move(more));

  const Evaluation result = session.timed("predict", [&] { return cauce::evaluate(model, table); });
  Json json{{"rows", result.rows}};
  for (const auto& [metric, value] : result.scores) json["scores"][metric] = value;
  if (result.confusion && session.request.json) {
    const auto& [names, counts] = *result.confusion;
    json["confusion"]["labels"] = names.levels();
    for (std::size_t truth = 0; truth < names.size(); ++truth) {
      json["confusion"]["counts"].push_back(std::span{counts}.subspan(truth * names.size(), names.size()));
    }
  }
  session.finish(json, fmt::format("{}\n", result));
}

}  // namespace cauce::cli
