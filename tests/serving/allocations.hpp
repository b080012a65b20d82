// Counts what the program allocates, through `new` and through Buffer.
#pragma once

#include <cstddef>

namespace cauce::testing {

/// The calling thread's allocations so far.
std::size_t allocation_count();

}  // namespace cauce::testing
