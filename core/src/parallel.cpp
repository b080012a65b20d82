#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace cauce {
namespace {

using Work = std::function<void(std::size_t)>;

// The arena of the innermost ThreadLimit. The default arena cannot grow past the number of cores.
std::atomic<tbb::task_arena*> limited_arena = nullptr;

#ifdef CAUCE_PLAIN_THREADS
// ThreadSanitizer cannot see oneTBB's synchronisation, so its build uses threads that it can.
void spread(std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::min(count, thread_count()));
  for (auto& thread : threads) {
    thread = std::jthread{[&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }};
  }
}
#else
void spread(std::size_t count, const Work& work) {
  // Isolated, a waiting thread takes no outer task, which could need a lock that this thread holds.
  const auto run = [&] {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
  };
  if (tbb::task_arena* arena = limited_arena) {
    arena->execute(run);
  } else {
    run();
  }
}
#endif

void run_in_order(std::size_t count, const Work& work) {
  for (std::size_t i = 0; i < count; ++i) work(i);
}

}  // namespace

void parallel_for(std::size_t count, const Work& work) {
  if (count <= 1 || thread_count() == 1) return run_in_order(count, work);

  Observer& observer = current_observer();
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::atomic<std::size_t> failed_at = count;
  spread(count, [&](std::size_t i) {
    if (i > failed_at.load(std::memory_order_relaxed)) return;
    const ObserverScope scope{observer};
    try {
      work(i);
    } catch (...) {
      const std::scoped_lock lock{failure_mutex};
      if (i < failed_at) {
        failed_at = i;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::size_t count, std::size_t cells, const Work& work) {
  constexpr std::size_t cells_worth_threads = 1 << 16;
  if (cells < cells_worth_threads) return run_in_order(count, work);
  parallel_for(count, work);
}

void parallel_blocks(std::size_t count, std::size_t block_size,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_for(block_count(count, block_size), [&](std::size_t block) {
    work(block * block_size, std::min(count, (block + 1) * block_size));
  });
}

std::size_t thread_count() {
  const tbb::task_arena* arena = limited_arena;
  return arena != nullptr ? arena->max_concurrency() : tbb::this_task_arena::max_concurrency();
}

struct ThreadLimit::State {
  explicit State(std::size_t threads)
      : control{tbb::global_control::max_allowed_parallelism, threads},
        arena{static_cast<int>(threads)},
        outer{limited_arena.exchange(&arena)} {}

  tbb::global_control control;
  tbb::task_arena arena;
  tbb::task_arena* outer;
};

ThreadLimit::ThreadLimit(std::size_t threads) {
  if (threads < 1 || threads > 1024) throw OptionError{"threads must be from 1 to 1024; found {}", threads};
  state_ = std::make_unique<State>(threads);
}

ThreadLimit::~ThreadLimit() { limited_arena = state_->outer; }

}  // namespace cauce
