// From what the arguments name to a step, and the task to fit it on.
#pragma once

#include "session.hpp"

namespace cauce::cli {

/// A kind's pipelines. One that does not classify, or does not regress, lacks that one.
struct Recipe {
  std::optional<Step> classifier;
  std::optional<Step> regressor;
};

Recipe recipe_for(std::string_view kind, const Program& program);

struct Job {
  Step step;
  Task task;
};

enum class Grouping { as_given, by_repeating_id };

/// Checks the output, reads the data, and builds the step that --model or --spec names.
Job requested_job(Session& session, Grouping grouping);

/// The target and what kind of thing it is.
std::string target_in_words(const Request& request, const Task& task);

}  // namespace cauce::cli
