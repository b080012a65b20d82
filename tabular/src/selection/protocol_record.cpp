#include "protocol_record.hpp"

#include <cauce/core/version.hpp>
#include <cauce/tabular/wrappers.hpp>

#include <nlohmann/json.hpp>

#include "role_order.hpp"
#include "scoring.hpp"

namespace cauce {
namespace {

using Json = nlohmann::ordered_json;

Json scores_of(const Evaluation& evaluation) {
  Json scores;
  for (const auto& [metric, value] : evaluation.scores) scores[metric] = value;
  return scores;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

/// The probability from which the positive class is predicted; null unless there are two classes.
Json threshold_of(const Model& model) {
  if (model.classes().size() != 2) return {};
  if (model.name() == ThresholdClassifier::name) return model.learned<ThresholdClassifier>().threshold;
  return model.parts().empty() || model.parts().back().model.kind() != Kind::classifier
             ? Json(0.5)
             : threshold_of(model.parts().back().model);
}

Json data_of(const Task& task, const Names& left_out) {
  const Roles& roles = task.roles();
  return {{"sha256", data_hash(task)},
          {"rows", task.rows()},
          {"target", roles.target},
          {"positive", text_or_null(roles.positive)},
          {"weight", text_or_null(roles.weight)},
          {"group", text_or_null(roles.group)},
          {"time", text_or_null(roles.time)},
          {"ids", roles.ids},
          {"left_out", left_out}};
}

Json findings_of(const std::vector<AuditFinding>& findings) {
  Json list = Json::array();
  for (const auto& [risk, column, figure, message] : findings) {
    list.push_back({{"risk", to_string(risk)},
                    {"column", text_or_null(column)},
                    {"figure", figure},
                    {"message", message}});
  }
  return list;
}

}  // namespace

std::string record_of(const Protocol& done, const Task& task, const Step& best, const Scorer& metric,
                      const ProtocolOptions& options) {
  const auto& [n_splits, shuffle, seed, by] = options.folds;
  const Interval& lead = done.against_baseline.lead;
  const Json record{
      {"protocol_version", 1},
      {"versions", {{"cauce", version()}, {"model_format", format_version}, {"compiler", __VERSION__}}},
      {"data", data_of(task, done.left_out)},
      {"seed", seed},
      {"split",
       {{"by", split_by_names[static_cast<std::size_t>(settled(by, task.roles()))]},
        {"test_size", options.test_size},
        {"folds", n_splits},
        {"shuffle", shuffle}}},
      {"audit", findings_of(done.findings)},
      {"allowed", options.allowed},
      {"criterion",
       {{"metric", metric.name()}, {"better", metric.better() == Better::lower ? "lower" : "higher"}}},
      {"candidates", done.search.table.rows()},
      {"pipeline", Json::parse(best.to_json())},
      {"threshold", threshold_of(done.model)},
      {"scores",
       {{"cross_validation", done.search.best_score},
        {"test", scores_of(done.test)},
        {"test_interval", {done.score.low, done.score.high}},
        {"baseline", scores_of(done.baseline)},
        {"lead_interval", {lead.low, lead.high}}}},
      {"train_rows", done.rows.train},
      {"test_rows", done.rows.test}};
  return record.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cauce
