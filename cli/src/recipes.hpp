// The kinds of model that the command line knows, each with the preparation that suits it.
#pragma once

#include <cauce/cli/command_line.hpp>

namespace cauce::cli {

Names kind_names();

/// A kind's pipelines. One that does not classify, or does not regress, lacks that one.
struct Recipe {
  std::optional<Step> classifier;
  std::optional<Step> regressor;
};

Recipe recipe_for(std::string_view kind, const Program& program);

}  // namespace cauce::cli
