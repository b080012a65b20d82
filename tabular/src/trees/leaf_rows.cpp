#include "trees/leaf_rows.hpp"

#include <cauce/core/parallel.hpp>

#include <array>

#include "trees/growth.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/leaf_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {

/// Does what `part` does, for the rows whose bit is set in the 8 words of `left_bins`.
std::size_t part_by_bin(LeafRows::Run run, std::uint32_t* scratch, const Bin* column,
                        const std::uint32_t* left_bins) {
  const hn::ScalableTag<std::uint32_t> d;
  constexpr std::size_t count = hn::MaxLanes(d);
  if constexpr (count < 8) {
    return part(run, scratch, [=](std::size_t, std::uint32_t row) {
      return left_bins[column[row] / 32] >> column[row] % 32 & 1;
    });
  }
  const auto words = hn::LoadN(d, left_bins, 8);
  std::uint32_t* left = run.data();
  std::uint32_t* right = scratch;
  // A tile's bins are all fetched before any row moves, so that no fetch waits to learn where a row went.
  HWY_ALIGN std::uint32_t bins[256];
  for (std::size_t begin = 0; begin < run.size(); begin += std::size(bins)) {
    const std::uint32_t* const tile = run.data() + begin;
    const std::size_t size = std::min(std::size(bins), run.size() - begin);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < size; ++i) bins[i] = column[tile[i]];
    for (std::size_t i = 0; i < size; i += count) {
      const auto bin = hn::Load(d, bins + i);
      const auto word =
          hn::TableLookupLanes(words, hn::IndicesFromVec(d, hn::And(hn::ShiftRight<5>(bin), hn::Set(d, 7))));
      const auto is_left = hn::TestBit(hn::Shr(word, hn::And(bin, hn::Set(d, 31))), hn::Set(d, 1));
      if (i + count <= size) {
        const auto rows = hn::LoadU(d, tile + i);
        left += store_chosen(rows, is_left, d, left);
        right += store_chosen(rows, hn::Not(is_left), d, right);
      } else {
        const auto rows = hn::LoadN(d, tile + i, size - i);
        left += hn::CompressBlendedStore(rows, hn::And(is_left, hn::FirstN(d, size - i)), d, left);
        right += hn::CompressBlendedStore(rows, hn::AndNot(is_left, hn::FirstN(d, size - i)), d, right);
      }
    }
  }
  std::copy(scratch, right, left);
  return left - run.data();
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(part_by_bin);

constexpr std::size_t fewest_rows_per_shard = 8192;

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
    const std::size_t begin = first_row(shard);
    const Run run = rows_.span(begin, first_row(shard + 1) - begin);
    std::iota(run.begin(), run.end(), static_cast<std::uint32_t>(begin));
    const auto is_drawn = [=](std::size_t, std::uint32_t row) { return random.split(row).uniform() < share; };
    const std::size_t drawn = share < 1 ? part(run, &scratch_[begin], is_drawn) : run.size();
    runs_[2 * shard] = run.first(drawn);
    runs_[2 * shard + 1] = run.subspan(drawn);
  });
}

void LeafRows::split(std::size_t node, const Bin* column, const std::bitset<256>& left_bins) {
  std::array<std::uint32_t, 8> words{};
  for (std::size_t bin = 0; bin < left_bins.size(); ++bin)
    words[bin / 32] |= std::uint32_t{left_bins[bin]} << bin % 32;
  const std::size_t per_node = 2 * shards_;
  const std::size_t children = runs_.size();
  runs_.resize(children + 2 * per_node);
  std::size_t rows = 0;
  for (const Run run : std::span{runs_}.subspan(node * per_node, per_node)) rows += run.size();

  parallel_for(shards_, 16 * rows, [&](std::size_t shard) {
    for (const std::size_t i : {2 * shard, 2 * shard + 1}) {
      const Run run = runs_[node * per_node + i];
      const std::size_t left = HWY_DYNAMIC_DISPATCH(part_by_bin)(
          run, scratch_.data() + (run.data() - rows_.data()), column, words.data());
      runs_[children + i] = run.first(left);
      runs_[children + per_node + i] = run.subspan(left);
    }
  });
}

}  // namespace cauce::trees
#endif
