// Makes one epoch's batches, on the calling thread or ahead of it, and delivers them in order.
#pragma once

#include <thread>

#include "loading/feed.hpp"

namespace cauce {

class Prefetcher {
 public:
  /// Makes a job's batch, and notes in `working` which of its samples is in hand.
  using Make = std::function<detail::Erased(const Job&, std::atomic<std::size_t>& working)>;

  /// A batch and its rows. The batch is null at the end of the epoch.
  struct Delivery {
    detail::Erased batch;
    Array<std::size_t> rows;
  };

  Prefetcher(Feed feed, Make make, const LoaderOptions& options, bool thread_safe);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  /// Joins the workers, unless one has outlasted the timeout and may never return.
  ~Prefetcher();

  /// The next batch. After the end or an exception, it must not be called again.
  Delivery next();

 private:
  struct Queue;

  void start_workers(std::size_t count);
  void stop_workers();
  void weigh_workers(std::chrono::duration<double> batch_time);

  std::shared_ptr<Queue> queue_;
  std::vector<std::thread> workers_;
  std::size_t prefetch_;
  std::optional<std::chrono::duration<double>> timeout_;
  std::size_t idle_cores_ = 0;  // The workers to start if batches prove slow.
  int slow_batches_ = 0;
  bool caller_works_ = true;
  bool timed_out_ = false;
};

}  // namespace cauce
