// The work of every loader row: one epoch.
#pragma once

#include <ATen/core/Tensor.h>

#include "support/harness.hpp"

namespace cauce::bench {

/// The samples in an epoch, and the mean of their first column, step or channel.
template <class Loader, class InputsOf>
Quality epoch_quality(Loader& loader, InputsOf inputs_of) {
  double samples = 0;
  double total = 0;
  for (const auto& batch : loader) {
    const at::Tensor x = inputs_of(batch);
    samples += x.size(0);
    total += x.select(1, 0).mean(at::kDouble).item<double>() * x.size(0);
  }
  return {{"samples", samples}, {"mean", total / samples}};
}

/// Times a loop that takes each batch and drops it.
template <class Loader, class InputsOf>
Work epoch_work(const std::shared_ptr<Loader>& loader, InputsOf inputs_of) {
  return {[loader] {
            for ([[maybe_unused]] const auto& batch : *loader) continue;
          },
          [loader, inputs_of] { return epoch_quality(*loader, inputs_of); }};
}

}  // namespace cauce::bench
