// Stepping, describing and storing LibTorch's optimisers.
#pragma once

#include <cauce/core/archive.hpp>

namespace torch::optim {
class Optimizer;
}

namespace cauce {

/// Takes a fused step if there is one for this optimiser and its parameters; otherwise returns false.
bool try_fused_step(torch::optim::Optimizer& optimizer);

/// Its name and the settings of each group of parameters.
std::string describe(const torch::optim::Optimizer& optimizer);

/// Stores what it keeps for each parameter. That must not change before the archive is saved.
void put_optimizer(ArchiveWriter archive, const torch::optim::Optimizer& optimizer);

/// Gives that state to an optimiser with the same description.
void load_optimizer(const ArchiveReader& archive, torch::optim::Optimizer& optimizer);

}  // namespace cauce
