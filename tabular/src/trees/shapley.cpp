// If each column is known with chance t, a leaf's share of the value is a product with one factor for each
// column on its path, and a Shapley value is the integral over t of the value's slope in that column's
// chance. That is a polynomial, which Gauss's rule integrates exactly. Unlike the usual recurrence, it loses
// no digits in a deep tree.
#include "trees/shapley.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cauce::trees {
namespace {

struct GaussPoint {
  double at;
  double weight;
};

/// The points that integrate any polynomial of a degree below twice their number over [0, 1].
std::vector<GaussPoint> gauss_points(std::size_t count) {
  std::vector<GaussPoint> points;
  for (std::size_t i = 0; i < count; ++i) {
    double x = std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    double slope = 1;
    for (int newton_step = 0; newton_step < 6; ++newton_step) {
      double legendre = 1;
      double before = 0;
      for (std::size_t n = 1; n <= count; ++n)
        before = std::exchange(legendre, ((2 * n - 1) * x * legendre - (n - 1) * before) / n);
      slope = count * (x * legendre - before) / (x * x - 1);
      x -= legendre / slope;
    }
    points.push_back({(x + 1) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return points;
}

/// The way into a node, as the column of its parent's split sees it from the root on.
struct Passage {
  std::uint32_t parent = 0;
  std::uint32_t earlier = 0;  // The last node above that the same column led into, or else the root.
  double if_known = 1;        // 1 if the row passes all of the column's tests, and otherwise 0.
  double if_unknown = 1;      // The share of the training weight that does.
  double share = 1;           // The node's share of the training weight.

  double factor(double t) const { return if_known * t + if_unknown * (1 - t); }
  /// The factor's slope, relative to itself.
  double pull(double t) const { return factor(t) > 0 ? (if_known - if_unknown) / factor(t) : 0; }
};

std::vector<Passage> passages_of(const std::vector<TreeNode>& nodes, const std::vector<bool>& turns) {
  std::vector<Passage> passages(nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_leaf()) continue;
    std::uint32_t earlier = i;
    while (earlier != 0 && nodes[passages[earlier].parent].column != nodes[i].column)
      earlier = passages[earlier].parent;
    const std::uint32_t left = nodes[i].left;
    const double weight = nodes[left].weight + nodes[left + 1].weight;
    for (const std::uint32_t child : {left, left + 1}) {
      const double share = weight > 0 ? nodes[child].weight / weight : 0.5;
      passages[child] = {i, earlier, turns[i] == (child != left) ? passages[earlier].if_known : 0,
                         passages[earlier].if_unknown * share, passages[i].share * share};
    }
  }
  return passages;
}

}  // namespace

double add_shapley_values(const Tree& tree, const std::vector<bool>& turns, std::size_t output, double factor,
                          std::span<double> contributions) {
  const std::vector<TreeNode>& nodes = tree.nodes;
  const std::vector<Passage> passages = passages_of(nodes, turns);
  std::vector<double> leaf_values(nodes.size());
  double mean = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_leaf()) leaf_values[i] = factor * tree.values_of(i)[output];
    mean += passages[i].share * leaf_values[i];
  }

  std::vector<double> products(nodes.size(), 1);
  std::vector<double> sums(nodes.size());
  for (const auto& [t, weight] : gauss_points(std::min(tree.depth(), contributions.size()) / 2 + 1)) {
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      const Passage& passage = passages[i];
      const double replaced = passages[passage.earlier].factor(t);
      products[i] = replaced > 0 ? products[passage.parent] * passage.factor(t) / replaced : 0;
    }
    std::ranges::transform(products, leaf_values, sums.begin(), std::multiplies{});
    for (std::size_t i = nodes.size() - 1; i > 0; --i) {
      const Passage& passage = passages[i];
      contributions[nodes[passage.parent].column] +=
          weight * sums[i] * (passage.pull(t) - passages[passage.earlier].pull(t));
      sums[passage.parent] += sums[i];
    }
  }
  return mean;
}

}  // namespace cauce::trees
