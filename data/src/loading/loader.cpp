#include <cauce/data/batch_request.hpp>
#include <cauce/data/loader.hpp>

#include <fmt/ranges.h>

#include <numeric>

#include "loading/batch_ends.hpp"
#include "loading/prefetcher.hpp"

namespace cauce {
namespace {

void require_within(std::string_view name, std::size_t value, std::size_t lowest, std::size_t highest) {
  if (value < lowest || value > highest) {
    throw OptionError{"{} must be from {} to {}; found {}", name, lowest, highest, value};
  }
}

void check_options(const LoaderOptions& options, const detail::Source& source) {
  constexpr std::size_t most_samples = std::size_t{1} << 40;
  require_within("batch_size", options.batch_size, 1, most_samples);
  require_within("shuffle_buffer", options.shuffle_buffer, 1, most_samples);
  require_within("workers", options.workers.value_or(0), 0, 1024);
  require_within("prefetch", options.prefetch, 1, 1024);
  if (options.timeout && !(options.timeout->count() > 0 && options.timeout->count() <= 1e6)) {
    throw OptionError{"timeout must be above 0 and at most 1e6 seconds; found {}", options.timeout->count()};
  }
  if (options.timeout && options.workers == 0)
    throw OptionError{"a timeout needs at least one worker; found 0"};
  if (options.sampler && options.shuffle) throw OptionError{"a sampler sets the order; leave shuffle off"};
  if (options.sampler && !source.size)
    throw OptionError{"a stream takes no sampler; use shuffle and shuffle_buffer"};
  if (source.size == 0) throw DataError{"the dataset has no samples"};
}

// The order of `shuffle`. PyTorch's loader first draws a seed for its workers from the same generator.
struct ShuffleSampler {
  static EpochPlan plan(const EpochRequest& request) {
    request.generator.wide_bits();
    return RandomSampler{}.plan(request);
  }
  static std::string describe() { return "shuffle"; }
};

Sampler sampler_of(const LoaderOptions& options) {
  return options.sampler.value_or(options.shuffle ? Sampler{ShuffleSampler{}} : Sampler{SequentialSampler{}});
}

LoaderSettings settings_of(const LoaderOptions& options, bool is_stream) {
  constexpr const char* last_batch_names[] = {"keep", "drop", "merge"};
  LoaderSettings settings{{"batch_size", std::to_string(options.batch_size)},
                          {"shuffle", options.shuffle ? "true" : "false"},
                          {"sampler", options.sampler ? options.sampler->describe() : "none"},
                          {"seed", std::to_string(options.seed)},
                          {"last_batch", last_batch_names[static_cast<int>(options.last_batch)]}};
  if (is_stream && options.shuffle) settings["shuffle_buffer"] = std::to_string(options.shuffle_buffer);
  return settings;
}

// An epoch's batches, and what planning them did to the generator.
struct PlannedEpoch : EpochPlan {
  std::size_t epoch;
  TorchGenerator before;
  TorchGenerator after;
};

}  // namespace

class Loader::Engine {
 public:
  Engine(detail::Source any_source, LoaderOptions any_options)
      : source{std::make_shared<const detail::Source>(std::move(any_source))},
        options{std::move(any_options)} {
    check_options(options, *source);
    place.generator = TorchGenerator{options.seed};
    if (source->size) plan_for(place);
  }

  // Where the next loop starts.
  LoaderState upcoming() const {
    if (!running_) return place;
    LoaderState next{.epoch = place.epoch + 1, .generator = running_->after};
    const std::size_t taken = sampler_ended_ ? running_->rows.size() + 1 : place.samples;
    if (running_->lazy_draws) next.generator.discard(running_->lazy_draws(taken));
    return next;
  }

  const std::shared_ptr<const PlannedEpoch>& plan_for(const LoaderState& start) {
    if (planned_ && planned_->epoch == start.epoch && planned_->before == start.generator) return planned_;
    planned_.reset();
    PlannedEpoch next{{}, start.epoch, start.generator, start.generator};
    if (source->size) static_cast<EpochPlan&>(next) = make_plan(start.epoch, next.after);
    return planned_ = std::make_shared<const PlannedEpoch>(std::move(next));
  }

  std::size_t start_loop() {
    const Stopwatch stopwatch{waited};
    move_to(upcoming());
    running_ = plan_for(place);
    const Random random = Random{options.seed}.split(place.epoch).split(running_->shard);
    Feed feed = source->size ? plan_feed(running_, place.batches)
                             : stream_feed(source->open, options, random.split(0), place.samples);
    auto make = [from = source, pool = pool_, random](const Job& job, std::atomic<std::size_t>& working) {
      return from->make({job.rows, random.split(1), job.position, &pool, &working}, job.samples);
    };
    prefetcher_.emplace(std::move(feed), std::move(make), options, source->info.thread_safe);
    return loop_;
  }

  detail::Erased next_batch(std::size_t loop) {
    if (loop != loop_ || !prefetcher_) {
      throw Error{
          "this loop over the loader has ended: a loader serves one loop at a time, and none after an error"};
    }
    const Stopwatch stopwatch{waited};
    Prefetcher::Delivery delivery;
    try {
      delivery = prefetcher_->next();
    } catch (...) {
      prefetcher_.reset();
      throw;
    }
    if (!delivery.batch) {
      sampler_ended_ = true;
      move_to(upcoming());
      return nullptr;
    }
    rows = std::move(delivery.rows);
    ++place.batches;
    place.samples += rows.size();
    // PyTorch's sampler has already met its end when a short last batch is delivered.
    sampler_ended_ = place.batches == running_->batch_ends.size() && rows.size() != options.batch_size;
    return std::move(delivery.batch);
  }

  // Leaves any loop, so that the next one starts at `state`.
  void move_to(LoaderState state) {
    prefetcher_.reset();
    running_.reset();
    sampler_ended_ = false;
    ++loop_;
    rows = {};
    place = std::move(state);
  }

  const std::shared_ptr<const detail::Source> source;
  const LoaderOptions options;
  LoaderState place;  // Its settings and fingerprint are not kept up.
  Array<std::size_t> rows;
  std::chrono::duration<double> waited{};
  LoaderSettings settings;
  std::string fingerprint;

 private:
  struct Stopwatch {
    std::chrono::duration<double>& total;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    ~Stopwatch() { total += std::chrono::steady_clock::now() - start; }
  };

  EpochPlan make_plan(std::size_t epoch, TorchGenerator& generator) const {
    EpochPlan plan = sampler_of(options).plan(
        {*source->size, epoch, options.seed, generator, options.batch_size, options.last_batch});
    if (plan.batch_ends.empty()) {
      require_a_batch(plan.rows.size(), options.batch_size, options.last_batch);
      plan.batch_ends = batch_ends(plan.rows.size(), options.batch_size, options.last_batch);
    }
    return plan;
  }

  TensorPool pool_;
  std::shared_ptr<const PlannedEpoch> planned_;  // The plan made last.
  std::shared_ptr<const PlannedEpoch> running_;  // That of the epoch a loop has begun and not finished.
  bool sampler_ended_ = false;
  std::size_t loop_ = 0;
  std::optional<Prefetcher> prefetcher_;
};

Loader::Loader(detail::Source source, LoaderOptions options)
    : engine_{std::make_unique<Engine>(std::move(source), std::move(options))} {}
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;
Loader::~Loader() = default;

const LoaderOptions& Loader::options() const { return engine_->options; }
const DatasetInfo& Loader::info() const { return engine_->source->info; }
std::size_t Loader::epoch() const { return engine_->place.epoch; }
std::span<const std::size_t> Loader::rows() const { return engine_->rows; }
std::chrono::duration<double> Loader::waited() const { return engine_->waited; }
std::size_t Loader::start_loop() { return engine_->start_loop(); }
detail::Erased Loader::next_batch(std::size_t loop) { return engine_->next_batch(loop); }

std::optional<std::size_t> Loader::batch_count() const {
  if (!engine_->source->size) return std::nullopt;
  return engine_->plan_for(engine_->place)->batch_ends.size();
}

std::vector<std::size_t> Loader::batch_sizes() const {
  if (!engine_->source->size) return {};
  const LoaderState start = engine_->upcoming();
  Rows sizes = engine_->plan_for(start)->batch_ends;
  std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
  sizes.erase(sizes.begin(), sizes.begin() + start.batches);
  return sizes;
}

const LoaderSettings& Loader::settings() const {
  if (engine_->settings.empty()) engine_->settings = settings_of(options(), !engine_->source->size);
  return engine_->settings;
}

const std::string& Loader::fingerprint() const {
  if (engine_->fingerprint.empty()) {
    Fingerprint digest;
    engine_->source->identify(digest);
    engine_->fingerprint = digest.hex();
  }
  return engine_->fingerprint;
}

LoaderState Loader::state() const {
  LoaderState state = engine_->place;
  state.settings = settings();
  state.fingerprint = fingerprint();
  return state;
}

void Loader::restore(const LoaderState& state) {
  std::vector<std::string> differences;
  for (const auto& [name, value] : settings()) {
    const auto saved = state.settings.find(name);
    const std::string old = saved == state.settings.end() ? "unset" : saved->second;
    if (old != value) differences.push_back(fmt::format("{} was {} and is now {}", name, old, value));
  }
  if (state.fingerprint != fingerprint()) {
    differences.push_back(
        fmt::format("the data's fingerprint was {} and is now {}", state.fingerprint, fingerprint()));
  }
  if (!differences.empty())
    throw DataError{"the state is another loader's: {}", fmt::join(differences, "; ")};
  if (engine_->source->size && state.batches > engine_->plan_for(state)->batch_ends.size()) {
    throw DataError{"the state is at batch {}, past the end of its epoch", state.batches};
  }
  engine_->move_to(state);
}

}  // namespace cauce
