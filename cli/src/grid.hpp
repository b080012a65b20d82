// Reading --grid.
#pragma once

#include <cauce/core/registry.hpp>
#include <cauce/tabular/search_space.hpp>

namespace cauce::cli {

/// Each argument is PATH=A,B or PATH=RANGE:LOW:HIGH. Where the path is a part of `estimator`, and no option,
/// A and B name steps.
Grid grid_of(const Names& arguments, const Step& estimator, const Registry& registry);

}  // namespace cauce::cli
