// Trees in the model file: one array for each member of a node, tree after tree. docs/trees.md has the
// layout.
#include <cauce/tabular/tree.hpp>

#include <numeric>

#include "trees/growth.hpp"
#include "trees/tree_checks.hpp"

namespace cauce {
namespace {

constexpr std::uint8_t missing_left_flag = 1;
constexpr std::uint8_t saw_missing_flag = 2;
constexpr std::uint8_t levels_flag = 4;

std::uint8_t flags_of(const TreeNode& node) {
  return (node.missing_left ? missing_left_flag : 0) | (node.saw_missing ? saw_missing_flag : 0) |
         (!node.is_leaf() && node.level_set >= 0 ? levels_flag : 0);
}

template <class Member>
void put_members(ArchiveWriter& archive, std::string_view key, std::span<const Tree> trees, Member member) {
  using T = std::remove_cvref_t<std::invoke_result_t<Member, const TreeNode&>>;
  std::vector<T> items;
  for (const Tree& tree : trees) std::ranges::transform(tree.nodes, std::back_inserter(items), member);
  archive.put_array(key, Array<T>{std::move(items)});
}

std::size_t sum_of(const Array<std::uint32_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

/// Reads the trees one after another. Each array's size is checked before anything is allocated.
class TreeReader {
 public:
  TreeReader(const ArchiveReader& archive, std::size_t nodes, std::size_t width)
      : width_{width},
        lefts_{archive.array<std::uint32_t>("lefts", nodes)},
        columns_{archive.array<std::uint32_t>("columns", nodes)},
        rows_{archive.array<std::uint32_t>("rows", nodes)},
        thresholds_{archive.array<double>("thresholds", nodes)},
        weights_{archive.array<double>("weights", nodes)},
        values_{archive.array<double>("values", nodes * width)},
        gains_{archive.array<float>("gains", nodes)},
        flags_{archive.array<std::uint8_t>("flags", nodes)},
        level_counts_{archive.array<std::uint32_t>(
            "level_counts", std::ranges::count_if(flags_, [](auto flags) { return flags & levels_flag; }))},
        levels_{archive.array<Code>("levels", sum_of(level_counts_))} {}

  Tree next(std::size_t count) {
    Tree tree{.values = {values_.data() + node_ * width_, values_.data() + (node_ + count) * width_}};
    tree.nodes.reserve(count);
    for (; tree.nodes.size() < count; ++node_) {
      const std::uint8_t flags = flags_[node_];
      tree.nodes.push_back(
          {.threshold = thresholds_[node_],
           .weight = weights_[node_],
           .gain = gains_[node_],
           .rows = rows_[node_],
           .left = lefts_[node_],
           .column = columns_[node_],
           .level_set = (flags & levels_flag) != 0 ? trees::add_level_set(tree, next_levels()) : -1,
           .missing_left = (flags & missing_left_flag) != 0,
           .saw_missing = (flags & saw_missing_flag) != 0});
    }
    return tree;
  }

 private:
  std::vector<Code> next_levels() {
    const Code* const first = levels_.data() + level_;
    level_ += level_counts_[level_set_++];
    return {first, levels_.data() + level_};
  }

  std::size_t width_;
  Array<std::uint32_t> lefts_, columns_, rows_;
  Array<double> thresholds_, weights_, values_;
  Array<float> gains_;
  Array<std::uint8_t> flags_;
  Array<std::uint32_t> level_counts_;
  Array<Code> levels_;
  std::size_t node_ = 0;
  std::size_t level_set_ = 0;
  std::size_t level_ = 0;
};

}  // namespace

void TreeEnsemble::save(ArchiveWriter& archive) const {
  std::vector<std::uint32_t> node_counts;
  std::vector<double> values;
  std::vector<std::uint32_t> level_counts;
  std::vector<Code> levels;
  for (const Tree& tree : trees()) {
    node_counts.push_back(static_cast<std::uint32_t>(tree.nodes.size()));
    values.insert(values.end(), tree.values.begin(), tree.values.end());
    for (const TreeNode& node : tree.nodes) {
      if ((flags_of(node) & levels_flag) == 0) continue;
      const std::vector<Code>& codes = tree.level_sets[node.level_set];
      level_counts.push_back(static_cast<std::uint32_t>(codes.size()));
      levels.insert(levels.end(), codes.begin(), codes.end());
    }
  }
  archive.put_array<std::uint32_t>("node_counts", std::move(node_counts));
  archive.put_array<double>("values", std::move(values));
  archive.put_array<std::uint32_t>("level_counts", std::move(level_counts));
  archive.put_array<Code>("levels", std::move(levels));
  put_members(archive, "lefts", trees(), &TreeNode::left);
  put_members(archive, "columns", trees(), &TreeNode::column);
  put_members(archive, "rows", trees(), &TreeNode::rows);
  put_members(archive, "thresholds", trees(), &TreeNode::threshold);
  put_members(archive, "weights", trees(), &TreeNode::weight);
  put_members(archive, "gains", trees(), &TreeNode::gain);
  put_members(archive, "flags", trees(), flags_of);
}

TreeEnsemble TreeEnsemble::load(const ArchiveReader& archive, const Schema& inputs, std::size_t sum_count,
                                std::size_t width) {
  const auto node_counts = archive.array<std::uint32_t>("node_counts");
  archive.require(!node_counts.empty(), "at least one tree");
  TreeReader reader{archive, sum_of(node_counts), width};
  std::vector<Tree> all;
  for (const std::uint32_t count : node_counts) {
    const std::string_view unmet =
        trees::unmet_expectation(all.emplace_back(reader.next(count)), inputs, sum_count);
    archive.require(unmet.empty(), unmet);
  }
  return {std::move(all), inputs, sum_count};
}

}  // namespace cauce
