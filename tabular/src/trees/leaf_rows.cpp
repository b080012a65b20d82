#include "trees/leaf_rows.hpp"

#include <cauce/core/parallel.hpp>

#include <array>

#include "trees/growth.hpp"

namespace cauce::trees {
namespace {

constexpr std::size_t fewest_rows_per_shard = 8192;

}  // namespace

LeafRows::LeafRows(std::size_t rows)
    : shards_{std::clamp<std::size_t>(rows / fewest_rows_per_shard, 1, thread_count())},
      rows_{rows},
      scratch_{rows} {}

std::vector<std::uint32_t> LeafRows::sampled(std::size_t node) const {
  std::vector<std::uint32_t> all;
  for (std::size_t shard = 0; shard < shards_; ++shard) {
    all.insert(all.end(), sampled(node, shard).begin(), sampled(node, shard).end());
  }
  return all;
}

void LeafRows::restart(double share, Random random) {
  runs_.resize(2 * shards_);
  parallel_for(shards_, rows_.size(), [&](std::size_t shard) {
    const std::size_t begin = rows_.size() * shard / shards_;
    const Run run = rows_.span(begin, rows_.size() * (shard + 1) / shards_ - begin);
    std::iota(run.begin(), run.end(), static_cast<std::uint32_t>(begin));
    const auto is_drawn = [=](std::size_t, std::uint32_t row) { return random.split(row).uniform() < share; };
    const std::size_t drawn = share < 1 ? part(run, &scratch_[begin], is_drawn) : run.size();
    runs_[2 * shard] = run.first(drawn);
    runs_[2 * shard + 1] = run.subspan(drawn);
  });
}

void LeafRows::split(std::size_t node, const Bin* column, const std::bitset<256>& left_bins) {
  std::array<std::uint8_t, 256> goes_left;
  for (std::size_t bin = 0; bin < goes_left.size(); ++bin) goes_left[bin] = left_bins[bin] ? 1 : 0;
  const std::size_t per_node = 2 * shards_;
  const std::size_t children = runs_.size();
  runs_.resize(children + 2 * per_node);
  std::size_t rows = 0;
  for (const Run run : std::span{runs_}.subspan(node * per_node, per_node)) rows += run.size();

  parallel_for(shards_, 16 * rows, [&](std::size_t shard) {
    for (const std::size_t i : {2 * shard, 2 * shard + 1}) {
      const Run run = runs_[node * per_node + i];
      const std::size_t left =
          part(run, scratch_.data() + (run.data() - rows_.data()),
               [column, &goes_left](std::size_t, std::uint32_t row) { return goes_left[column[row]]; });
      runs_[children + i] = run.first(left);
      runs_[children + per_node + i] = run.subspan(left);
    }
  });
}

}  // namespace cauce::trees
