// The commands that hold rows out: cv, search and train.
#include <cauce/core/files.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/protocol.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grid.hpp"
#include "recipes.hpp"

namespace cauce::cli {
namespace {

RoleFolds folds_of(const Request& request) {
  const Selection& selection = request.selection;
  return {selection.folds, selection.shuffle, request.seed.value_or(0), selection.by};
}

std::vector<Scorer> metrics_of(const Request& request) {
  return {request.selection.metrics.begin(), request.selection.metrics.end()};
}

/// What is predicted, which label is positive, and what the folds keep whole.
std::string heading(const Session& session, const Task& task, Json& json) {
  const Roles& roles = task.roles();
  json["rows"] = task.rows();
  json["target"] = roles.target;
  std::string text = "Predicting " + target_in_words(session.request, task);
  if (!roles.positive.empty()) {
    json["positive"] = roles.positive;
    text += fmt::format(", with '{}' as positive", roles.positive);
  }
  if (session.request.roles.group.empty() && !roles.group.empty())
    text += fmt::format(". The id '{}' repeats, so it acts as the group", roles.group);
  return text + ".\n\n";
}

void add_search(Json& json, const SearchResults& results) {
  json["metric"] = results.metric;
  for (const Setting& option : results.best_options)
    json["best"]["options"][option.name] = json_of(option.value);
  json["best"]["score"] = results.best_score;
  json["candidates"] = json_of(results.table);
}

Json scores_of(const Evaluation& evaluation) {
  Json scores;
  for (const auto& [metric, value] : evaluation.scores) scores[metric] = value;
  return scores;
}

std::string save(const Model& model, const std::filesystem::path& output, Json& json) {
  model.save(output);
  json["output"] = output.string();
  return fmt::format("Saved {}\n", output.string());
}

Search::Verdict run_search(const Session& session, const Job& job) {
  const Request& request = session.request;
  const Selection& selection = request.selection;
  const Space space{{grid_of(selection.grid, job.step, session.program.steps)}};
  const SearchOptions options{folds_of(request), metrics_of(request), selection.time_budget,
                              selection.journal};
  const Seed seed = request.seed.value_or(0);
  if (selection.random)
    return RandomSearch{job.step, space, {*selection.random, seed}, options}.run(job.task);
  if (selection.guided) return TpeSearch{job.step, space, {*selection.guided, seed}, options}.run(job.task);
  return GridSearch{job.step, space, options}.run(job.task);
}

Protocol run_requested_protocol(const Request& request, const Task& task) {
  const Selection& selection = request.selection;
  ProtocolOptions options{.test_size = selection.test_size,
                          .folds = folds_of(request),
                          .allowed = selection.allowed,
                          .time_budget = selection.time_budget,
                          .journal = selection.journal};
  if (!selection.metrics.empty()) options.metric = selection.metrics.front();
  try {
    return run_protocol(task, options);
  } catch (const LeakError& error) {
    throw DataError{"{0}.\nPass --drop '{1}' or --allow '{1}'", error.what(), fmt::join(error.columns, ",")};
  }
}

}  // namespace

void cross_validate(Session& session) {
  const std::vector<Scorer> metrics = metrics_of(session.request);
  const Job job = requested_job(session, Grouping::by_repeating_id);
  const CrossValidation result = session.timed("fit", [&] {
    return cauce::cross_validate(job.step, job.task, {.cv = folds_of(session.request), .metrics = metrics});
  });
  Json json;
  const std::string text = heading(session, job.task, json);
  for (const std::string& score : result.scores) {
    json["scores"][score] = result.mean(score);
    json["deviations"][score] = result.deviation(score);
  }
  json["folds"] = json_of(result.folds);
  session.finish(json, fmt::format("{}{}\n\n{}\n", text, result.folds.drop({"score_seconds"}), result));
}

void search(Session& session) {
  const Job job = requested_job(session, Grouping::by_repeating_id);
  const Search::Verdict verdict = session.timed("fit", [&] { return run_search(session, job); });
  Json json;
  std::string text = heading(session, job.task, json) + fmt::format("{}\n", verdict.results);
  if (session.request.json) add_search(json, verdict.results);
  if (const std::filesystem::path& output = session.request.output; !output.empty())
    text += save(session.timed("fit", [&] { return verdict.best.fit(job.task); }), output, json);
  session.finish(json, text);
}

void train(Session& session) {
  const Request& request = session.request;
  session.check_output();
  const Task task = with_repeating_id_as_group(session.read_task(request.roles));
  const Protocol done = session.timed("fit", [&] { return run_requested_protocol(request, task); });

  Json json;
  std::string text = heading(session, task, json) + fmt::format("{}\n", done);
  add_search(json, done.search);
  json["test"] = scores_of(done.test);
  json["test_interval"] = {done.score.low, done.score.high};
  json["baseline"] = scores_of(done.baseline);
  json["left_out"] = done.left_out;
  text +=
      request.output.empty() ? "To save the model, pass -o FILE.\n" : save(done.model, request.output, json);
  if (!request.selection.record.empty()) {
    AtomicFile file{request.selection.record};
    file.write(done.json + '\n');
    file.commit();
  }
  session.finish(json, text);
}

}  // namespace cauce::cli
