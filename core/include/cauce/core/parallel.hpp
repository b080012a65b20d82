/// The one pool that all of cauce's computing shares.
///
///     const ThreadLimit limit{4};
///     parallel_for(columns.size(), [&](std::size_t i) { means[i] = mean(columns[i]); });
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace cauce {

/// Calls `work(i)` for each i in [0, count), in parallel; calls may nest. Workers report to the caller's
/// observer. If several calls throw, the one with the lowest i reaches the caller.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// As above, but on the calling thread when `cells`, the number of values that all the calls touch, is too
/// small to repay waking others.
void parallel_for(std::size_t count, std::size_t cells, const std::function<void(std::size_t)>& work);

/// Calls `work(begin, end)` in parallel on consecutive blocks of [0, count). The blocks do not depend on the
/// number of threads, so neither does a sum made by block and then added in order.
void parallel_blocks(std::size_t count, std::size_t block_size,
                     const std::function<void(std::size_t, std::size_t)>& work);

/// How many blocks of `block_size` cover `count` items.
constexpr std::size_t block_count(std::size_t count, std::size_t block_size) {
  return (count + block_size - 1) / block_size;
}

/// How many threads the pool uses now.
std::size_t thread_count();

/// Sets the pool's size for the whole process while it lives. Make and destroy it while no work is running.
class ThreadLimit {
 public:
  /// `threads` is from 1 to 1,024, and may exceed the number of cores.
  explicit ThreadLimit(std::size_t threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cauce
