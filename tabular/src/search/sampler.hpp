// Drawing the points of a random or guided search.
#pragma once

#include <cauce/core/random.hpp>

#include <set>

#include "candidate.hpp"

namespace cauce::search {

/// Draws points, and never the same choices twice.
class Sampler {
 public:
  Sampler(const Space& space, Seed seed) : space_{space}, random_{seed} {}

  /// Any new point; none if the space has no more.
  std::optional<Point> at_random();
  /// A new point that is more like the best few of `ranked`, which come best first, than like the rest.
  std::optional<Point> guided_by(std::span<const Point> ranked);

 private:
  Point anywhere();

  const Space& space_;
  Random random_;
  std::set<std::string> drawn_;
};

}  // namespace cauce::search
