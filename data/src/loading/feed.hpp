// Which samples go into each batch of an epoch.
#pragma once

#include <cauce/data/loader.hpp>

namespace cauce {

/// One batch to make.
struct Job {
  Array<std::size_t> rows;                   ///< In the dataset or the stream.
  std::size_t position = 0;                  ///< How many samples the epoch has before it.
  std::vector<detail::Erased> samples = {};  ///< Those read from a stream.
};

/// Gives an epoch's jobs in order, then none. One thread at a time calls it.
using Feed = std::function<std::optional<Job>()>;

/// The batches of a plan from `first_batch` on.
Feed plan_feed(std::shared_ptr<const EpochPlan> plan, std::size_t first_batch);

/// The batches of a stream, once `delivered` of the epoch's samples are gone.
Feed stream_feed(std::function<detail::SampleReader(std::size_t)> open, const LoaderOptions& options,
                 Random random, std::size_t delivered);

/// Inside a catch block: throws a SampleError that names `rows` and nests what was caught.
[[noreturn]] void blame_samples(std::span<const std::size_t> rows);

}  // namespace cauce
