#include "images/taps.hpp"

#include <algorithm>
#include <cmath>

namespace cauce::detail {
namespace {

// A triangle over the source pixels, widened when several merge into one.
class Filter {
 public:
  explicit Filter(const Axis& axis)
      : length_{axis.length},
        step_{static_cast<double>(axis.length) / axis.scaled},
        radius_{std::max(step_, 1.0)} {}

  // The pixels whose centres lie strictly under the triangle.
  Reach reach(int pixel) const {
    const double last = centre(pixel) + radius_ - 0.5;
    const int end = static_cast<int>(last);
    const double first = centre(pixel) - radius_ + 0.5;
    return {std::max(static_cast<int>(first), 0), std::min(end < last ? end + 1 : end, length_)};
  }
  double weight(int pixel, int source) const { return radius_ - std::abs(source + 0.5 - centre(pixel)); }

 private:
  double centre(int pixel) const { return step_ * (pixel + 0.5); }

  int length_;
  double step_;
  double radius_;
};

}  // namespace

Reach reach_of(const Axis& axis) {
  const Filter filter{axis};
  return {axis.begin + filter.reach(axis.first).begin,
          axis.begin + filter.reach(axis.first + axis.count - 1).end};
}

Taps::Taps(const Axis& axis, int lanes)
    : reach{reach_of(axis)},
      stride{(axis.count + lanes - 1) / lanes * lanes},
      starts(stride),
      counts(stride) {
  const Filter filter{axis};
  const auto pixel_of = [&](int i) { return axis.first + (axis.reversed ? axis.count - 1 - i : i); };
  for (int i = 0; i < stride; ++i) {
    const Reach read = filter.reach(pixel_of(std::min(i, axis.count - 1)));
    starts[i] = axis.begin + read.begin - reach.begin;
    counts[i] = read.end - read.begin;
    most = std::max(most, counts[i]);
  }
  weights.resize(static_cast<std::size_t>(most) * stride);
  for (int i = 0; i < axis.count; ++i) {
    const int first = reach.begin + starts[i] - axis.begin;
    double total = 0;
    for (int k = 0; k < counts[i]; ++k) total += filter.weight(pixel_of(i), first + k);
    const double share = 1 / total;
    for (int k = 0; k < counts[i]; ++k) {
      weights[static_cast<std::size_t>(k) * stride + i] =
          static_cast<float>(filter.weight(pixel_of(i), first + k) * share);
    }
  }
}

}  // namespace cauce::detail
