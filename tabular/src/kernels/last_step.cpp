#include "kernels/last_step.hpp"

#include <cauce/core/pipeline.hpp>

namespace cauce {

LastStep reach_last_step(const Model& model, const Table& table) {
  Table input = model.checked(table);
  if (model.name() != Pipeline::name) return {model, input};
  const std::span<const FittedPart> parts = model.parts();
  for (const FittedPart& part : parts.first(parts.size() - 1)) input = part.model.transform(input);
  return reach_last_step(parts.back().model, input);
}

}  // namespace cauce
