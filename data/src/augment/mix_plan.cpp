#include "augment/mix_plan.hpp"

#include <algorithm>
#include <cmath>

#include "augment/rects.hpp"
#include "images/pixel_kernels.hpp"

namespace cauce {
namespace {

// The logarithm of a draw from Gamma(alpha), which for a small alpha would itself underflow. Marsaglia and
// Tsang's method gives Gamma(alpha + 1), and a power of a uniform brings that down.
double log_gamma_draw(double alpha, Random& random) {
  const double d = alpha + 2.0 / 3;
  while (true) {
    const double normal = random.normal();
    const double v = std::pow(1 + normal / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(1 - random.uniform()) < normal * normal / 2 + d * (1 - v + std::log(v))) {
      return std::log(d * v) + std::log(1 - random.uniform()) / alpha;
    }
  }
}

}  // namespace

double draw_beta(double alpha, Random& random) {
  const double first = log_gamma_draw(alpha, random);
  return 1 / (1 + std::exp(log_gamma_draw(alpha, random) - first));
}

void MixPlan::cut(const RasterShape& image, Random& random) {
  const auto span_of = [&](int side) {
    const auto centre = static_cast<int>(random.below(side));
    const auto half = static_cast<int>(std::sqrt(1 - own_share) * side / 2);
    return std::pair{std::max(centre - half, 0), std::min(centre + half, side)};
  };
  const auto [left, right] = span_of(image.width);
  const auto [top, bottom] = span_of(image.height);
  shape = image;
  pasted = {left, top, right - left, bottom - top};
  own_share = 1 - 1.0 * pasted->width * pasted->height / image.area();
}

void MixPlan::mix(const float* own, const float* other, std::span<float> out) const {
  if (!pasted) return detail::blend(own, other, static_cast<float>(own_share), out);
  std::copy_n(own, out.size(), out.begin());
  for_each_run(shape, *pasted, [&](std::size_t offset, int count) {
    std::copy_n(other + offset, count, out.begin() + offset);
  });
}

}  // namespace cauce
