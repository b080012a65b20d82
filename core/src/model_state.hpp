// What stands behind a Model.
#pragma once

#include <cauce/core/contract.hpp>

#include "profiling.hpp"

namespace cauce::detail {

struct ModelState {
  std::string name;
  std::vector<Setting> options;
  Traits traits;
  Signature signature;
  LearnedPointer learned;
  Declarations declarations = {};
  ProfileMaker profile = {};
  Schema outputs = {};
};

/// The model with this state, and a transformer's output schema filled in.
Model make_model(ModelState state);

}  // namespace cauce::detail
