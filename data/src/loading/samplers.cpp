#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/samplers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loading/batch_ends.hpp"
#include "loading/torch_exponentials.hpp"

namespace cauce {
namespace {

template <class T>
std::string digest(const std::vector<T>& items) {
  return Fingerprint{}.add_items(items).hex();
}

void require_one_each(std::string_view what, std::size_t count, const EpochRequest& request) {
  if (count != request.dataset_size) {
    throw DataError{"the sampler has {} {}; expected one for each of the {} samples", count, what,
                    request.dataset_size};
  }
}

void require_positive(std::string_view name, std::size_t value) {
  if (value == 0) throw OptionError{"{} must be at least 1; found 0", name};
}

std::size_t draw_count(std::optional<std::size_t> num_samples, const EpochRequest& request) {
  constexpr std::size_t most = std::size_t{1} << 32;
  if (!num_samples) return request.dataset_size;
  if (*num_samples < 1 || *num_samples > most) {
    throw OptionError{"num_samples must be from 1 to {}; found {}", most, *num_samples};
  }
  return *num_samples;
}

void check_weights(std::span<const double> weights) {
  double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (!std::isfinite(weights[i]) || weights[i] < 0) {
      throw DataError{"the weight of sample {} is {}; expected a finite number, at least 0", i, weights[i]};
    }
    total += weights[i];
  }
  if (total == 0) throw DataError{"the sampler's weights are all 0; expected at least one above 0"};
  if (std::isinf(total)) throw DataError{"the sampler's weights are too large to add up; scale them down"};
}

Rows draw_with_replacement(std::span<const double> weights, std::size_t count, TorchGenerator& generator) {
  std::vector<double> shares(weights.size());
  std::partial_sum(weights.begin(), weights.end(), shares.begin());
  const double total = shares.back();
  for (double& share : shares) share /= total;
  // Starting past the leading zeros keeps them out even when the draw is exactly 0.
  const auto first = std::ranges::upper_bound(shares, 0.0);
  Rows rows(count);
  for (std::size_t& row : rows)
    row = std::lower_bound(first, shares.end(), generator.uniform()) - shares.begin();
  return rows;
}

Rows draw_without_replacement(std::span<const double> weights, std::size_t count, TorchGenerator& generator) {
  const Array<double> waits = torch_exponentials(generator, weights.size());
  std::vector<std::pair<double, std::size_t>> race;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) race.emplace_back(-weights[row] / waits[row], row);
  }
  if (count > race.size()) {
    throw DataError{"cannot draw {} samples without replacement: only {} have a weight above 0", count,
                    race.size()};
  }
  std::ranges::nth_element(race, race.begin() + count);
  std::sort(race.begin(), race.begin() + count);
  Rows rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = race[i].second;
  return rows;
}

// The listed batches of `plan`, in that order.
EpochPlan pick_batches(const EpochPlan& plan, const Rows& batches) {
  EpochPlan picked;
  for (const std::size_t batch : batches) {
    const auto rows = batch_rows(plan, batch);
    picked.rows.insert(picked.rows.end(), rows.begin(), rows.end());
    picked.batch_ends.push_back(picked.rows.size());
  }
  return picked;
}

EpochPlan shuffle_batches(const EpochPlan& plan, TorchGenerator& generator) {
  return pick_batches(plan, generator.permutation(plan.batch_ends.size()));
}

void sort_by_length(std::span<std::size_t> rows, const std::vector<std::size_t>& lengths) {
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return lengths[row]; });
}

// Which of `count` items go to the sampler's rank.
Rows share_of(std::size_t count, const DistributedSampler& sampler) {
  const std::size_t left_over = count % sampler.num_replicas;
  std::size_t end = count;
  if (sampler.uneven != Uneven::keep) end -= left_over;
  if (sampler.uneven == Uneven::pad && left_over > 0) end += sampler.num_replicas;
  Rows share;
  for (std::size_t i = sampler.rank; i < end; i += sampler.num_replicas) share.push_back(i % count);
  return share;
}

Rows picked(const Rows& rows, Rows positions) {
  for (std::size_t& position : positions) position = rows[position];
  return positions;
}

}  // namespace

Rows batch_ends(std::size_t count, std::size_t batch_size, LastBatch last_batch) {
  Rows ends(count / batch_size);
  for (std::size_t batch = 0; batch < ends.size(); ++batch) ends[batch] = (batch + 1) * batch_size;
  if (count % batch_size == 0 || last_batch == LastBatch::drop) return ends;
  if (last_batch == LastBatch::merge && !ends.empty()) ends.pop_back();
  ends.push_back(count);
  return ends;
}

void require_a_batch(std::size_t count, std::size_t batch_size, LastBatch last_batch) {
  if (count > 0 && count < batch_size && last_batch == LastBatch::drop) {
    throw DataError{"an epoch has {} samples, fewer than batch_size, {}, and last_batch drops them all",
                    count, batch_size};
  }
}

EpochPlan Sampler::plan(const EpochRequest& request) const {
  require_positive("the dataset's size", request.dataset_size);
  require_positive("batch_size", request.batch_size);
  EpochPlan plan = plan_(request);
  require_rows(plan.rows, request.dataset_size);
  std::size_t previous = 0;
  for (const std::size_t end : plan.batch_ends) {
    if (end <= previous || end > plan.rows.size()) {
      throw DataError{"the sampler's batch ends must rise and stay within its {} samples; found {} after {}",
                      plan.rows.size(), end, previous};
    }
    previous = end;
  }
  return plan;
}

EpochPlan SequentialSampler::plan(const EpochRequest& request) {
  Rows rows(request.dataset_size);
  std::iota(rows.begin(), rows.end(), 0);
  return {std::move(rows)};
}

EpochPlan RandomSampler::plan(const EpochRequest& request) const {
  const std::size_t size = request.dataset_size;
  const std::size_t count = draw_count(num_samples, request);
  TorchGenerator ahead = request.generator;
  if (replacement) {
    Rows rows(count);
    for (std::size_t& row : rows) row = ahead.below(size);
    return {.rows = std::move(rows), .lazy_draws = [=](std::size_t taken) {
              constexpr std::size_t piece = 32;
              return std::min(block_count(taken, piece) * piece, count) * TorchGenerator::below_draws(size);
            }};
  }
  Rows rows = ahead.permutation(size);
  while (rows.size() < count) std::ranges::copy(ahead.permutation(size), std::back_inserter(rows));
  rows.resize(count);
  // So a finished epoch of whole permutations draws one more, as PyTorch does for a remainder of none.
  return {.rows = std::move(rows), .lazy_draws = [size](std::size_t taken) {
            return block_count(taken, size) * TorchGenerator::permutation_draws(size);
          }};
}

std::string RandomSampler::describe() const {
  return fmt::format("RandomSampler(replacement={}, num_samples={})", replacement,
                     to_string(Value{num_samples}));
}

EpochPlan SubsetRandomSampler::plan(const EpochRequest& request) const {
  return {picked(indices, request.generator.permutation(indices.size()))};
}

std::string SubsetRandomSampler::describe() const {
  return fmt::format("SubsetRandomSampler(indices={})", digest(indices));
}

EpochPlan WeightedRandomSampler::plan(const EpochRequest& request) const {
  require_one_each("weights", weights.size(), request);
  check_weights(weights);
  const auto draw = replacement ? draw_with_replacement : draw_without_replacement;
  return {draw(weights, draw_count(num_samples, request), request.generator)};
}

std::string WeightedRandomSampler::describe() const {
  return fmt::format("WeightedRandomSampler(weights={}, num_samples={}, replacement={})", digest(weights),
                     to_string(Value{num_samples}), replacement);
}

std::vector<double> inverse_class_frequency(const Column& labels) {
  const Column classes = categorize(labels);
  const std::vector<double> sizes = level_totals(classes);
  std::vector<double> weights(classes.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const Code code = classes.codes()[row];
    if (code == missing_code) throw DataError{"the label of row {} is missing", row};
    weights[row] = 1 / sizes[code];
  }
  return weights;
}

EpochPlan LengthBucketSampler::plan(const EpochRequest& request) const {
  require_one_each("lengths", lengths.size(), request);
  require_positive("bucket_batches", bucket_batches);
  EpochPlan plan{request.generator.permutation(lengths.size()),
                 batch_ends(lengths.size(), request.batch_size, request.last_batch)};
  if (plan.batch_ends.empty()) return plan;
  // Samples that are dropped stay out of the sort, or they would always be the longest.
  for (std::size_t batch = 0, begin = 0; batch < plan.batch_ends.size();) {
    batch += std::min(bucket_batches, plan.batch_ends.size() - batch);
    const std::size_t end = plan.batch_ends[batch - 1];
    sort_by_length(std::span{plan.rows}.subspan(begin, end - begin), lengths);
    begin = end;
  }
  return shuffle_batches(plan, request.generator);
}

std::string LengthBucketSampler::describe() const {
  return fmt::format("LengthBucketSampler(lengths={}, bucket_batches={})", digest(lengths), bucket_batches);
}

EpochPlan TokenBudgetSampler::plan(const EpochRequest& request) const {
  require_one_each("lengths", lengths.size(), request);
  require_positive("multiple", multiple);
  EpochPlan plan{request.generator.permutation(lengths.size())};
  sort_by_length(plan.rows, lengths);
  for (std::size_t i = 0, begin = 0; i < plan.rows.size(); ++i) {
    const std::size_t length = std::max<std::size_t>(lengths[plan.rows[i]], 1);
    const std::size_t padded = ((length - 1) / multiple + 1) * multiple;
    if (padded > max_tokens) {
      throw DataError{
          "sample {} takes {} tokens, more than max_tokens, {}; raise that or truncate the sequences",
          plan.rows[i], padded, max_tokens};
    }
    if (i - begin + 1 > max_tokens / padded) plan.batch_ends.push_back(begin = i);
  }
  plan.batch_ends.push_back(plan.rows.size());
  return shuffle_batches(plan, request.generator);
}

std::string TokenBudgetSampler::describe() const {
  return fmt::format("TokenBudgetSampler(lengths={}, max_tokens={}, multiple={})", digest(lengths),
                     max_tokens, multiple);
}

EpochPlan DistributedSampler::plan(const EpochRequest& request) const {
  if (rank >= num_replicas)
    throw OptionError{"rank must be below num_replicas, {}; found {}", num_replicas, rank};
  EpochPlan whole;
  if (sampler) {
    whole = sampler->plan(request);
    // At once, as the ranks reach the epoch's end at different batches and must keep equal generators.
    if (whole.lazy_draws) request.generator.discard(whole.lazy_draws(whole.rows.size() + 1));
  } else if (shuffle) {
    whole.rows = TorchGenerator{request.seed + request.epoch}.permutation(request.dataset_size);
  } else {
    whole = SequentialSampler::plan(request);
  }
  EpochPlan mine = whole.batch_ends.empty()
                       ? EpochPlan{picked(whole.rows, share_of(whole.rows.size(), *this))}
                       : pick_batches(whole, share_of(whole.batch_ends.size(), *this));
  mine.shard = whole.shard * num_replicas + rank;
  return mine;
}

std::string DistributedSampler::describe() const {
  constexpr const char* uneven_names[] = {"keep", "pad", "drop"};
  return fmt::format("DistributedSampler(num_replicas={}, rank={}, uneven={}, {})", num_replicas, rank,
                     uneven_names[static_cast<int>(uneven)],
                     sampler ? sampler->describe() : fmt::format("shuffle={}", shuffle));
}

}  // namespace cauce
