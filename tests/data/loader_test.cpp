#include "support.hpp"

#include <latch>
#include <set>
#include <thread>

#include "support/reference.hpp"

namespace cauce::testing {
namespace {

using namespace std::chrono_literals;

// A dataset whose samples come from a function of the row and its random stream.
template <class Get>
struct Computed {
  std::size_t count;
  Get compute;
  std::size_t size() const { return count; }
  std::size_t get(std::size_t row, Random random) const { return compute(row, random); }
};

const Computed noisy{23, [](std::size_t row, Random random) { return row + 100 * random.below(1'000'000); }};

// Counts from 0 to `length`. It cannot seek.
struct Counter {
  std::size_t length;
  auto open() const {
    return [next = std::size_t{0}, end = length]() mutable {
      return next < end ? std::optional{next++} : std::nullopt;
    };
  }
};

// Stops after each batch of two epochs in turn, and checks that a new loader goes on as the old one does.
template <class Data>
void check_resume(const Data& data, LoaderOptions options) {
  DataLoader unbroken{data, options};
  const std::vector expected{epoch_of(unbroken), epoch_of(unbroken), epoch_of(unbroken)};
  options.workers = 2;
  DataLoader first{data, options};
  for (std::size_t epoch = 0; epoch < 2; ++epoch) {
    std::size_t done = 0;
    for ([[maybe_unused]] const auto& batch : first) {
      DataLoader second{data, options};
      second.restore(first.state());
      REQUIRE(second.epoch() == epoch);
      REQUIRE(epoch_of(second) == Batches(expected[epoch].begin() + ++done, expected[epoch].end()));
      REQUIRE(epoch_of(second) == expected[epoch + 1]);
    }
    DataLoader second{data, options};
    second.restore(first.state());
    REQUIRE(epoch_of(second) == expected[epoch + 1]);
  }
}

TEST_CASE("shuffling gives PyTorch's order, epoch after epoch") {
  DataLoader loader{Positions{900}, {.batch_size = 64, .shuffle = true, .seed = 7}};
  CHECK(loader.batch_count() == 15);
  CHECK(loader.batch_sizes().back() == 4);
  CHECK(joined(epoch_of(loader)) == expected_rows("/service/network/order_of_first_two_epochs/0"));
  CHECK(joined(epoch_of(loader)) == expected_rows("/service/network/order_of_first_two_epochs/1"));
}

TEST_CASE("the last batch is kept, dropped or merged") {
  const auto batches = [](auto data, LastBatch last) {
    DataLoader loader{data, {.batch_size = 4, .last_batch = last}};
    return epoch_of(loader);
  };
  const auto check = [&](auto nine, auto three) {
    CHECK(batches(nine, LastBatch::keep) == Batches{{0, 1, 2, 3}, {4, 5, 6, 7}, {8}});
    CHECK(batches(nine, LastBatch::drop) == Batches{{0, 1, 2, 3}, {4, 5, 6, 7}});
    CHECK(batches(nine, LastBatch::merge) == Batches{{0, 1, 2, 3}, {4, 5, 6, 7, 8}});
    CHECK(batches(three, LastBatch::merge) == Batches{{0, 1, 2}});
    CHECK_FAILS(DataError, "drops them all", batches(three, LastBatch::drop));
  };
  check(Positions{9}, Positions{3});
  check(Counter{9}, Counter{3});
}

TEST_CASE("one item drawn 8 times in 2 epochs gets 16 noises, the same at any worker count") {
  const auto noises = [](std::size_t workers) {
    DataLoader loader{noisy,
                      {.batch_size = 2, .sampler = SubsetRandomSampler{Rows(8, 0)}, .workers = workers}};
    const Rows first = joined(epoch_of(loader));
    return joined({first, joined(epoch_of(loader))});
  };
  const Rows alone = noises(0);
  CHECK(std::set(alone.begin(), alone.end()).size() == 16);
  CHECK(noises(1) == alone);
  CHECK(noises(4) == alone);
}

TEST_CASE("a sample that throws reaches the caller in its turn, with its index and the cause") {
  const Computed failing{10, [](std::size_t row, Random) {
                           if (row == 5) throw std::domain_error{"bad sector"};
                           return row;
                         }};
  for (const std::size_t workers : {0, 3}) {
    DataLoader loader{failing, {.batch_size = 2, .workers = workers}};
    Batches seen;
    try {
      for (const at::Tensor& batch : loader) seen.push_back(rows_of(batch));
      FAIL("the epoch ended without an error");
    } catch (const SampleError& error) {
      CHECK(error.rows() == Rows{5});
      CHECK(std::string{error.what()} == "cannot load sample 5: bad sector");
      CHECK_THROWS_AS(std::rethrow_if_nested(error), std::domain_error);
    }
    CHECK(seen == Batches{{0, 1}, {2, 3}});
  }
}

TEST_CASE("a sample that outlasts the timeout is named, and nothing waits for it") {
  const auto release = std::make_shared<std::latch>(1);
  const Computed stalling{10, [release](std::size_t row, Random) {
                            if (row == 5) release->wait();
                            return row;
                          }};
  {
    DataLoader loader{stalling, {.batch_size = 2, .workers = 3, .timeout = 1s}};
    auto batch = loader.begin();
    CHECK(rows_of(*batch) == Rows{0, 1});
    CHECK(rows_of(*++batch) == Rows{2, 3});
    CHECK_FAILS(SampleError, "sample 5: it outlasted the timeout of 1 s", ++batch);
  }
  release->count_down();
  while (release.use_count() > 2) std::this_thread::yield();
}

TEST_CASE("leaving a loop early leaves no stale batch and no thread") {
  const auto reads = std::make_shared<std::atomic<int>>(0);
  {
    DataLoader loader{Computed{100, [reads](std::size_t row, Random) { return ++*reads, row; }},
                      {.batch_size = 2, .workers = 4, .prefetch = 1}};
    auto stale = loader.begin();
    std::this_thread::sleep_for(20ms);
    CHECK(*reads <= 2 * (1 + 4));
    CHECK(joined(epoch_of(loader)) == rows_of(counting({100})));
    CHECK_FAILS(Error, "one loop at a time", ++stale);
    CHECK(rows_of(*loader.begin()) == Rows{0, 1});
  }
  CHECK(reads.use_count() == 1);
}

TEST_CASE("workers start unasked only for slow batches of a thread-safe dataset") {
  struct Slow {
    bool thread_safe;
    std::thread::id caller = std::this_thread::get_id();
    static std::size_t size() { return 12; }
    DatasetInfo info() const { return {.thread_safe = thread_safe}; }
    bool get(std::size_t /*row*/) const {
      std::this_thread::sleep_for(12ms);
      return std::this_thread::get_id() != caller;
    }
  };
  const ThreadLimit limit{3};
  DataLoader safe{Slow{true}};
  DataLoader unsafe{Slow{false}};
  CHECK(joined(epoch_of(safe)) != Rows(12, 0));
  CHECK(joined(epoch_of(unsafe)) == Rows(12, 0));
  CHECK(unsafe.waited() >= 12 * 12ms);
}

TEST_CASE("a batch that is still held never changes, and one that is let go is recycled") {
  const at::Tensor x = counting({40, 4096});
  std::vector<at::Tensor> held;
  {
    DataLoader loader{TensorDataset{x}, {.batch_size = 4, .workers = 2}};
    for (const auto& [batch] : loader) held.push_back(batch[1]);
    for (const auto& [batch] : loader) batch.zero_();
  }
  for (std::int64_t i = 0; i < 10; ++i) CHECK(held[i].equal(x[4 * i + 1]));

  DataLoader loader{TensorDataset{x}, {.batch_size = 4, .workers = 0}};
  std::set<const void*> buffers;
  for (const auto& [batch] : loader) buffers.insert(batch.data_ptr());
  CHECK(buffers.size() == 1);
}

TEST_CASE("every sampler resumes at every batch") {
  Rows lengths(noisy.size());
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = 1 + i * i % 7;
  const std::vector<double> weights(lengths.begin(), lengths.end());
  const std::vector<Sampler> samplers{SequentialSampler{},
                                      RandomSampler{},
                                      RandomSampler{.replacement = true, .num_samples = 30},
                                      SubsetRandomSampler{{1, 3, 5, 7, 9, 11}},
                                      WeightedRandomSampler{weights},
                                      WeightedRandomSampler{weights, 10, false},
                                      LengthBucketSampler{lengths, 2},
                                      TokenBudgetSampler{lengths, 16},
                                      DistributedSampler{.num_replicas = 2, .rank = 1}};
  for (const Sampler& sampler : samplers) {
    CAPTURE(sampler.describe());
    check_resume(noisy, {.batch_size = 4, .sampler = sampler, .seed = 3});
  }
  check_resume(noisy, {.batch_size = 4, .shuffle = true, .last_batch = LastBatch::merge});
}

TEST_CASE("a stream resumes at every batch") {
  for (const std::size_t buffer : {1, 2, 7, 100}) {
    for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::merge}) {
      check_resume(Counter{22},
                   {.batch_size = 4, .shuffle = true, .last_batch = last, .shuffle_buffer = buffer});
    }
  }
}

TEST_CASE("a state survives a file, and another loader's state is refused with the differences named") {
  const ScratchFolder folder;
  const LoaderOptions options{.batch_size = 4, .shuffle = true, .seed = ~Seed{0}};
  DataLoader loader{TensorDataset{counting({10})}, options};
  const at::Tensor first = std::get<0>(*loader.begin());
  CHECK(to_vector(loader.rows()) == rows_of(first));
  loader.state().save(folder / "state");
  const LoaderState state = LoaderState::load(folder / "state");
  CHECK(state == loader.state());

  loader.restore(state);
  CHECK(loader.batch_sizes() == Rows{4, 2});
  DataLoader resized{TensorDataset{counting({10})}, {.batch_size = 5, .shuffle = true, .seed = options.seed}};
  CHECK_FAILS(DataError, "batch_size was 4 and is now 5", resized.restore(state));
  DataLoader changed{TensorDataset{counting({10}).neg()}, options};
  CHECK_FAILS(DataError, "fingerprint", changed.restore(state));
  LoaderState beyond = state;
  beyond.batches = 4;
  CHECK_FAILS(DataError, "past the end", loader.restore(beyond));
}

TEST_CASE("a shuffled stream gives each sample once, and holds no more however long it is") {
  struct Tracked {
    std::size_t length;
    std::shared_ptr<int> token = std::make_shared<int>();
    auto open() const {
      return [this, numbers = Counter{length}.open()]() mutable {
        const auto number = numbers();
        return number ? std::optional{std::pair{*number, token}} : std::nullopt;
      };
    }
  };
  for (const std::size_t length : {1'000, 10'000}) {
    const Tracked stream{length};
    DataLoader loader{stream, {.batch_size = 10, .shuffle = true, .shuffle_buffer = 100, .workers = 2}};
    Batches batches;
    long most_alive = 0;
    for (const auto& [numbers, tokens] : loader) {
      batches.push_back(rows_of(numbers));
      most_alive = std::max(most_alive, stream.token.use_count());
    }
    Rows seen = joined(batches);
    CHECK(!std::ranges::is_sorted(seen));
    std::ranges::sort(seen);
    CHECK(seen == rows_of(counting({static_cast<std::int64_t>(length)})));
    CHECK(most_alive < 100 + 10 * 12);
  }
}

TEST_CASE("a stream that can seek resumes without reading from its start") {
  struct Seekable {
    std::shared_ptr<std::size_t> last_start = std::make_shared<std::size_t>();
    auto open(std::size_t start) const {
      *last_start = start;
      return [start]() mutable { return std::optional{start++}; };
    }
  };
  const Seekable endless;
  DataLoader loader{endless, {.batch_size = 1000, .shuffle = true, .shuffle_buffer = 10}};
  auto batch = loader.begin();
  const LoaderState state = loader.state();
  const Rows expected = rows_of(*++batch);
  loader.restore(state);
  CHECK(rows_of(*loader.begin()) == expected);
  CHECK(*endless.last_start > 800);
  CHECK(!loader.batch_count());
}

TEST_CASE("an error in a stream names its position") {
  struct Broken {
    static auto open() {
      return
          [next = 0]() mutable { return next < 12 ? std::optional{next++} : throw FileError{"cut short"}; };
    }
  };
  DataLoader loader{Broken{}, {.batch_size = 4, .workers = 2}};
  CHECK_FAILS(SampleError, "sample 12: cut short", epoch_of(loader));
}

TEST_CASE("options that cannot work are refused when the loader is made") {
  const auto make = [](const LoaderOptions& options) { return DataLoader{Positions{5}, options}; };
  CHECK_FAILS(OptionError, "batch_size", make({.batch_size = 0}));
  CHECK_FAILS(OptionError, "leave shuffle off", make({.shuffle = true, .sampler = RandomSampler{}}));
  CHECK_FAILS(OptionError, "workers", make({.workers = -1}));
  CHECK_FAILS(OptionError, "prefetch", make({.prefetch = 0}));
  CHECK_FAILS(OptionError, "needs at least one worker", make({.workers = 0, .timeout = 1s}));
  CHECK_FAILS(OptionError, "timeout must be", make({.timeout = -1s}));
  CHECK_FAILS(OptionError, "no sampler", DataLoader{Counter{5}, {.sampler = RandomSampler{}}});
  CHECK_FAILS(DataError, "no samples", DataLoader{Positions{0}});
}

}  // namespace
}  // namespace cauce::testing
