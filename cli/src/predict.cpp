#include <cauce/core/error.hpp>
#include <cauce/core/input_report.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/io/write.hpp>
#include <cauce/tabular/running_evaluation.hpp>

#include <fmt/format.h>

#include <map>

#include "session.hpp"

namespace cauce::cli {
namespace {

/// Holds back the model's own warnings, which would come again with each chunk. It keeps the first about each
/// subject, which a warning quotes first.
class FirstWarnings : public Observer {
 public:
  void on_warning(std::string_view message) override {
    const std::scoped_lock lock{mutex_};
    by_subject_.emplace(message.substr(0, message.find('\'', message.find('\'') + 1)), message);
  }

  /// Passes on the findings, and the warnings about other columns.
  void pass_on(std::span<const Finding> findings) {
    for (const Finding& finding : findings) {
      by_subject_.erase("column '" + finding.column);
      warn(finding.message);
    }
    for (const auto& [subject, message] : by_subject_) warn(message);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> by_subject_;
};

Json json_of(const Finding& finding) {
  Json json{{"column", finding.column}, {"change", to_string(finding.change)}, {"size", finding.size}};
  for (const auto& [level, count] : finding.levels) json["levels"][level] = count;
  return json;
}

/// Chunks or, for metrics that may need every row at once, one table.
TableChunks::Reader reader_for(const Request& request, const ReadOptions& options) {
  if (request.selection.metrics.empty()) return TableChunks{request.data, options}.open();
  return [whole = std::optional{read_table(request.data, options)}]() mutable {
    return std::exchange(whole, {});
  };
}

/// Hands the data to `use` in chunks, and then reports how it differs from the model's training data. `types`
/// are those of columns that the model does not read. It returns the JSON of the rows and the report.
Json for_each_chunk(Session& session, const Model& model, std::vector<Field> types,
                    const std::function<void(const Table&)>& use) {
  const Declarations declared = session.declarations();
  declarations_of(model).require_same_units(declared);
  ReadOptions options = reading_for(model, session.request.reading);
  options.types = std::move(types);
  const auto next = session.timed("read", [&] { return reader_for(session.request, options); });

  InputMonitor monitor{model};
  FirstWarnings warnings;
  std::size_t rows = 0;
  while (const std::optional<Table> chunk = session.timed("read", next)) {
    declared.check(*chunk, rows);
    monitor.add(*chunk);
    try {
      const ObserverScope scope{warnings};
      use(*chunk);
    } catch (const DataError& error) {
      if (rows == 0) throw;
      throw DataError{"counting from row index {}: {}", rows, error.what()};
    }
    rows += chunk->rows();
  }
  const std::vector<Finding> findings = monitor.findings();
  warnings.pass_on(findings);
  Json json{{"rows", rows}, {"report", Json::array()}};
  for (const Finding& finding : findings) json["report"].push_back(json_of(finding));
  return json;
}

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
  const Model model = Model::load(request.model_file, session.program.steps);
  const bool asks_for_ids = !request.roles.ids.empty();
  std::vector<Field> ids;
  for (const std::string& id : (asks_for_ids ? request.roles : model.signature().roles).ids)
    ids.push_back({id, ColumnType::category});

  std::optional<TableWriter> file;
  if (!request.output.empty()) file.emplace(request.output);
  Json listed = Json::array();
  bool is_first = true;
  Json json = for_each_chunk(session, model, ids, [&](const Table& table) {
    std::vector<NamedColumn> columns;
    for (const Field& id : ids) {
      if (asks_for_ids || table.find(id.name) != nullptr) columns.push_back({id.name, table[id.name]});
    }
    std::ranges::move(session.timed("predict", [&] { return results_of(model, table); }),
                      std::back_inserter(columns));
    const Table predictions{std::move(columns), table.rows()};
    if (file) {
      file->write(predictions);
    } else if (request.json) {
      std::ranges::move(cli::json_of(predictions), std::back_inserter(listed));
    } else {
      print(std::exchange(is_first, false) ? to_csv(predictions) : to_csv_rows(predictions));
    }
  });

  if (!file) {
    json["predictions"] = std::move(listed);
    return session.finish(std::move(json), "");
  }
  file->commit();
  json["output"] = request.output.string();
  session.finish(
      json, fmt::format("Wrote {} rows to {}\n", json["rows"].get<std::size_t>(), request.output.string()));
}

void evaluate(Session& session) {
  const Model model = Model::load(session.request.model_file, session.program.steps);
  RunningEvaluation running{model};
  const Roles& roles = model.signature().roles;
  const Column& labels = model.classes().values();
  std::vector<Field> types{{roles.target, labels.type(), labels.levels()}};
  if (!roles.weight.empty()) types.push_back({roles.weight});
  const Names& metrics = session.request.selection.metrics;
  Evaluation result;
  Json json = for_each_chunk(session, model, std::move(types), [&](const Table& table) {
    session.timed("predict", [&] {
      if (metrics.empty()) return running.add(table);
      result = cauce::evaluate(model, table, {metrics.begin(), metrics.end()});
    });
  });

  if (metrics.empty()) result = running.result();
  if (!result.positive.empty()) json["positive"] = result.positive;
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
