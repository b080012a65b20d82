#include "sampler.hpp"

#include <cmath>
#include <numbers>

namespace cauce::search {
namespace {

/// A density over a space: an even mixture of a bump around each of some points, and of a flat one.
class Parzen {
 public:
  Parzen(const Space& space, std::span<const Point> centres) : space_{space}, centres_{centres} {}

  /// A draw from one of the bumps.
  Point draw(Random& random) const {
    Point point = centres_[random.below(centres_.size())];
    const Grid& grid = space_.grids[point.grid];
    for (std::size_t i = 0; i < grid.size(); ++i) {
      double& share = point.shares[i];
      if (!grid[i].domain.is_range()) {
        if (random.uniform() < redraw_chance(grid[i].domain)) share = random.uniform();
        continue;
      }
      const double centre = std::exchange(share, -1);
      while (share < 0 || share > 1) share = centre + width(grid) * random.normal();
    }
    return point;
  }

  double density(const Point& point) const {
    const Grid& grid = space_.grids[point.grid];
    double sum = 1.0 / space_.grids.size();
    for (const Point& centre : centres_) {
      if (centre.grid != point.grid) continue;
      double product = 1;
      for (std::size_t i = 0; i < grid.size(); ++i) {
        const Domain& domain = grid[i].domain;
        product *= domain.is_range() ? bell(point.shares[i], centre.shares[i], width(grid))
                                     : spike(point.shares[i], centre.shares[i], domain);
      }
      sum += product;
    }
    return sum / (centres_.size() + 1);
  }

 private:
  /// Scott's rule.
  double width(const Grid& grid) const { return 0.2 * std::pow(centres_.size(), -1.0 / (grid.size() + 4)); }

  double redraw_chance(const Domain& list) const {
    return list.choices().size() / (list.choices().size() + centres_.size() + 1.0);
  }

  /// The density of a normal that is cut off at 0 and 1.
  static double bell(double share, double centre, double width) {
    const double scale = width * std::numbers::sqrt2;
    const double inside = (std::erf(centre / scale) + std::erf((1 - centre) / scale)) / 2;
    return std::exp(-std::pow((share - centre) / scale, 2)) * std::numbers::inv_sqrtpi / scale / inside;
  }

  double spike(double share, double centre, const Domain& list) const {
    const double count = list.choices().size();
    const bool is_same = std::floor(share * count) == std::floor(centre * count);
    return redraw_chance(list) + (is_same ? (1 - redraw_chance(list)) * count : 0);
  }

  const Space& space_;
  std::span<const Point> centres_;
};

}  // namespace

Point Sampler::anywhere() {
  Point point{random_.below(space_.grids.size())};
  point.shares.resize(space_.grids[point.grid].size());
  for (double& share : point.shares) share = random_.uniform();
  return point;
}

std::optional<Point> Sampler::at_random() {
  // With this many tries, the chance of missing a point that is left is below e^-30.
  const std::size_t tries = 30 * (drawn_.size() + 1) * space_.grids.size();
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    if (Point point = anywhere(); drawn_.insert(identity_of(space_, point)).second) return point;
  }
  return std::nullopt;
}

std::optional<Point> Sampler::guided_by(std::span<const Point> ranked) {
  constexpr std::size_t most_good = 25;
  constexpr std::size_t most_others = 500;  // Bounds the cost of a draw. Those nearest the best tell most.
  constexpr int proposals = 24;
  const std::size_t good_count = std::min((ranked.size() + 6) / 7, most_good);
  const Parzen good{space_, ranked.first(good_count)};
  const Parzen others{space_, ranked.subspan(good_count, std::min(ranked.size() - good_count, most_others))};

  std::optional<Point> best;
  double best_odds = 0;
  for (int proposal = 0; proposal < proposals; ++proposal) {
    // The first may come from anywhere, so that no grid is written off for good.
    const Point point = proposal == 0 ? anywhere() : good.draw(random_);
    const double odds = good.density(point) / others.density(point);
    if (odds <= best_odds || drawn_.contains(identity_of(space_, point))) continue;
    best = point;
    best_odds = odds;
  }
  if (!best) return at_random();
  drawn_.insert(identity_of(space_, *best));
  return best;
}

}  // namespace cauce::search
