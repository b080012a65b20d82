// Dropout's random factors.
#pragma once

#include <cauce/core/random.hpp>

namespace cauce {

/// Sets each factor to 0 with probability `p`, and otherwise to 1 / (1 - p).
void draw_dropout(double p, Random& random, std::span<float> factors);

}  // namespace cauce
