#include <fmt/format.h>

#include "recipes.hpp"

namespace cauce::cli {

void fit(Session& session) {
  const Job job = requested_job(session, Grouping::as_given);
  const Task& task = job.task;
  const Model model = session.timed("fit", [&] { return job.step.fit(task); });
  const std::string output = session.request.output.string();
  model.save(output);

  Json json{
      {"rows", task.rows()}, {"kind", to_string(model.kind())}, {"features", model.input_schema().names()}};
  std::string purpose;
  if (model.kind() != Kind::transformer) {
    json["target"] = task.roles().target;
    purpose = " to predict " + target_in_words(session.request, task);
  }
  if (model.kind() == Kind::classifier) json["classes"] = model.classes().names().levels();
  json["output"] = output;
  session.finish(json, fmt::format("Fitted on {} rows and {} columns{}.\nSaved {}\n", task.rows(),
                                   model.input_schema().size(), purpose, output));
}

}  // namespace cauce::cli
