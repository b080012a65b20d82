#include <cauce/core/random.hpp>

#include <cmath>
#include <numbers>

namespace cauce {

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace cauce
