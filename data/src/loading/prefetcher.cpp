#include "loading/prefetcher.hpp"

#include <cauce/core/parallel.hpp>
#include <cauce/data/batch_request.hpp>

#include <fmt/format.h>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace cauce {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

// Below this, waking a worker and moving its batch between caches costs about what it saves.
constexpr auto slow_batch = 40us;
constexpr auto very_slow_batch = 10ms;

// One batch on its way. `rows` and `done` are guarded by the queue's mutex.
struct Ticket {
  Array<std::size_t> rows;
  std::atomic<std::size_t> working = BatchRequest::no_slot;
  detail::Erased batch;
  std::exception_ptr error;
  bool done = false;

  Rows rows_in_hand() const {
    const std::size_t slot = working.load(std::memory_order_relaxed);
    return slot < rows.size() ? Rows{rows[slot]} : Rows(rows.begin(), rows.end());
  }
};

// Runs `work` without the lock, and keeps what it throws for the ticket's turn.
template <class Work>
void attempt(Lock& lock, Ticket& ticket, Work work) {
  lock.unlock();
  try {
    work();
  } catch (...) {
    ticket.error = std::current_exception();
  }
  lock.lock();
}

}  // namespace

// Shared with the workers, so that one which is given up on still has all it uses.
struct Prefetcher::Queue {
  Queue(Feed jobs, Make maker) : feed{std::move(jobs)}, make{std::move(maker)} {}

  bool has_work() const { return !closed && !feeding && tickets.size() < capacity; }
  bool has_batch() const { return !tickets.empty() && tickets.front().done; }

  void make_one(Lock& lock) {
    Ticket& ticket = tickets.emplace_back();
    std::optional<Job> job;
    feeding = true;
    attempt(lock, ticket, [&] { job = feed(); });
    feeding = false;
    if (job) {
      ticket.rows = job->rows;
      if (has_work()) work_waits.notify_one();
      attempt(lock, ticket, [&] {
        try {
          ticket.batch = make(*job, ticket.working);
        } catch (...) {
          blame_samples(ticket.rows_in_hand());
        }
        job.reset();
      });
    }
    closed |= ticket.batch == nullptr;
    ticket.done = true;
    batch_waits.notify_one();
  }

  void serve() {
    Lock lock{mutex};
    while (!closed) {
      if (has_work()) {
        make_one(lock);
      } else {
        work_waits.wait(lock);
      }
    }
  }

  Feed feed;
  Make make;
  std::mutex mutex;
  std::condition_variable work_waits;
  std::condition_variable batch_waits;
  std::deque<Ticket> tickets;  // In the epoch's order. A deque never moves them.
  std::size_t capacity = 1;
  bool feeding = false;
  bool closed = false;
};

Prefetcher::Prefetcher(Feed feed, Make make, const LoaderOptions& options, bool thread_safe)
    : queue_{std::make_shared<Queue>(std::move(feed), std::move(make))},
      prefetch_{options.prefetch},
      timeout_{options.timeout} {
  // A caller that is busy with a batch could not notice a timeout.
  const std::size_t unasked = !timeout_ ? 0 : thread_safe ? thread_count() : 1;
  const std::size_t workers = options.workers.value_or(unasked);
  caller_works_ = workers == 0;
  if (caller_works_ && !options.workers && thread_safe) idle_cores_ = thread_count() - 1;
  try {
    if (workers > 0) start_workers(workers);
  } catch (...) {
    stop_workers();
    throw;
  }
}

Prefetcher::~Prefetcher() { stop_workers(); }

void Prefetcher::start_workers(std::size_t count) {
  const Lock lock{queue_->mutex};
  queue_->capacity = prefetch_ * (count + (caller_works_ ? 1 : 0));
  while (workers_.size() < count) workers_.emplace_back([queue = queue_] { queue->serve(); });
}

void Prefetcher::stop_workers() {
  {
    const Lock lock{queue_->mutex};
    queue_->closed = true;
  }
  queue_->work_waits.notify_all();
  for (std::thread& worker : workers_) timed_out_ ? worker.detach() : worker.join();
}

void Prefetcher::weigh_workers(std::chrono::duration<double> batch_time) {
  slow_batches_ = batch_time > slow_batch ? slow_batches_ + 1 : 0;
  if (slow_batches_ == 3 || batch_time > very_slow_batch) start_workers(std::exchange(idle_cores_, 0));
}

Prefetcher::Delivery Prefetcher::next() {
  const auto start = Clock::now();
  Queue& queue = *queue_;
  Lock lock{queue.mutex};
  while (!queue.has_batch()) {
    if (caller_works_ && queue.has_work()) {
      queue.make_one(lock);
    } else if (!timeout_) {
      queue.batch_waits.wait(lock);
    } else if (!queue.batch_waits.wait_for(lock, *timeout_, [&] { return queue.has_batch(); })) {
      timed_out_ = true;
      throw SampleError{queue.tickets.empty() ? Rows{} : queue.tickets.front().rows_in_hand(),
                        fmt::format("it outlasted the timeout of {} s", timeout_->count())};
    }
  }
  Ticket& ticket = queue.tickets.front();
  if (ticket.error) std::rethrow_exception(std::exchange(ticket.error, nullptr));
  Delivery delivery{std::move(ticket.batch), std::move(ticket.rows)};
  queue.tickets.pop_front();
  lock.unlock();
  queue.work_waits.notify_one();
  if (idle_cores_ > 0 && delivery.batch) weigh_workers(Clock::now() - start);
  return delivery;
}

}  // namespace cauce
