#pragma once

#include <cauce/data/samplers.hpp>

namespace cauce {

/// Where each batch ends when `count` samples are cut into batches.
Rows batch_ends(std::size_t count, std::size_t batch_size, LastBatch last_batch);

/// Throws DataError if an epoch has samples, but too few for the one batch that would not be dropped.
void require_a_batch(std::size_t count, std::size_t batch_size, LastBatch last_batch);

/// The rows of one batch of a plan that has its batch ends.
inline std::span<const std::size_t> batch_rows(const EpochPlan& plan, std::size_t batch) {
  const std::size_t begin = batch == 0 ? 0 : plan.batch_ends[batch - 1];
  return std::span{plan.rows}.subspan(begin, plan.batch_ends[batch] - begin);
}

}  // namespace cauce
