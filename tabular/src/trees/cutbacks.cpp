#include "trees/cutbacks.hpp"

#include "trees/tree_means.hpp"

namespace cauce::trees {
namespace {

/// The same trees, with each node's position as its value, so that predicting finds each row's leaf.
TreeEnsemble numbered(std::vector<Tree> trees, const Schema& inputs) {
  for (Tree& tree : trees) {
    tree.values.resize(tree.nodes.size());
    std::iota(tree.values.begin(), tree.values.end(), 0.0);
  }
  return {std::move(trees), inputs, 1};
}

std::vector<std::size_t> depths_in(const Tree& tree) {
  std::vector<std::size_t> depths(tree.nodes.size());
  for (std::size_t i = 0; i < depths.size(); ++i) {
    if (const std::uint32_t left = tree.nodes[i].left; left != 0)
      depths[left] = depths[left + 1] = depths[i] + 1;
  }
  return depths;
}

/// For each node, the one at which the rows that reach it would have stopped.
void find_stops(const Tree& tree, std::span<const std::size_t> depths, const Cutback& cutback,
                std::span<std::uint32_t> stops) {
  stops[0] = 0;
  for (std::uint32_t i = 0; i < stops.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    // Depth only grows and rows only shrink, so below a node that does not split, none does.
    const bool splits = depths[i] < cutback.max_depth && node.rows >= cutback.min_samples_split;
    stops[node.left] = splits ? node.left : stops[i];
    stops[node.left + 1] = splits ? node.left + 1 : stops[i];
  }
}

}  // namespace

Cutback widest_of(std::span<const Cutback> cutbacks) {
  Cutback widest = cutbacks.front();
  for (const auto& [trees, max_depth, min_samples_split] : cutbacks) {
    widest = {std::max(widest.trees, trees), std::max(widest.max_depth, max_depth),
              std::min(widest.min_samples_split, min_samples_split)};
  }
  return widest;
}

std::vector<Array<double>> mean_of_each(std::vector<Tree> grown, std::span<const Cutback> cutbacks,
                                        const Schema& inputs, const Table& table) {
  const std::size_t rows = table.rows();
  const std::size_t width = grown.front().values_of(0).size();
  std::vector<std::vector<double>> values;
  values.reserve(grown.size());
  for (Tree& tree : grown) values.push_back(std::move(tree.values));
  const TreeEnsemble ensemble = numbered(std::move(grown), inputs);

  std::vector sums(cutbacks.size(), std::vector<double>(rows * width));
  for (std::size_t position = 0; position < values.size(); ++position) {
    const Tree& tree = ensemble.trees()[position];
    std::vector<double> leaves(rows);
    ensemble.add_to(leaves, table, position, 1);
    const std::vector<std::size_t> depths = depths_in(tree);
    std::vector<std::uint32_t> stops(tree.nodes.size());
    for (std::size_t each = 0; each < cutbacks.size(); ++each) {
      if (position >= cutbacks[each].trees) continue;
      find_stops(tree, depths, cutbacks[each], stops);
      const double scale = sum_scale(cutbacks[each].trees);
      for (std::size_t row = 0; row < rows; ++row) {
        const double* given = &values[position][stops[static_cast<std::int64_t>(leaves[row])] * width];
        for (std::size_t k = 0; k < width; ++k) sums[each][k * rows + row] += scale * given[k];
      }
    }
  }

  std::vector<Array<double>> means;
  for (std::size_t each = 0; each < cutbacks.size(); ++each) {
    divide_by_count(sums[each], cutbacks[each].trees);
    means.emplace_back(std::move(sums[each]));
  }
  return means;
}

}  // namespace cauce::trees
