#pragma once

#include <cauce/data/torch_generator.hpp>

namespace cauce {

/// As `torch.empty(count, dtype=float64).exponential_()`. LibTorch makes them, as the method depends on its
/// build.
Array<double> torch_exponentials(TorchGenerator& generator, std::size_t count);

}  // namespace cauce
