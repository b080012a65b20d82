/// Loading models made of cauce's own steps.
///
///     const Model model = load_model("service.cauce");
#pragma once

#include <cauce/core/registry.hpp>

namespace cauce {

/// Every step of this module, and the fitted form of the networks that predict without LibTorch.
const Registry& builtin_steps();

/// Reads a model file. It runs no code from the file, and throws FileError if the file is damaged.
inline Model load_model(const std::filesystem::path& path, const Registry& registry = builtin_steps()) {
  return Model::load(path, registry);
}

}  // namespace cauce
