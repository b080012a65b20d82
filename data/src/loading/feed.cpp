#include "loading/feed.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "loading/batch_ends.hpp"

namespace cauce {
namespace {

using Open = std::function<detail::SampleReader(std::size_t)>;

std::string samples_text(std::span<const std::size_t> rows) {
  constexpr std::size_t most = 8;
  if (rows.empty()) return "the next sample";
  if (rows.size() == 1) return fmt::format("sample {}", rows[0]);
  return fmt::format("the batch of samples {}{}", fmt::join(rows.first(std::min(most, rows.size())), ", "),
                     rows.size() > most ? ", ..." : "");
}

struct StreamItem {
  std::size_t position = 0;
  detail::Erased sample = {};
};

// Holds some of a stream's samples, and hands out a random one of them at a time.
class ShuffleBuffer {
 public:
  ShuffleBuffer(Open open, std::size_t capacity, Random random, std::size_t taken)
      : open_{std::move(open)}, capacity_{capacity}, random_{random}, taken_{taken} {}

  std::optional<StreamItem> take() {
    if (!reader_) resume();
    while (!length_ && held_.size() < capacity_) {
      if (auto sample = read()) held_.push_back({read_ - 1, std::move(sample)});
    }
    if (held_.empty()) return std::nullopt;
    return remove_one(taken_++);
  }

 private:
  detail::Erased read() try {
    detail::Erased sample = reader_();
    if (sample) {
      ++read_;
    } else {
      length_ = read_;
    }
    return sample;
  } catch (...) {
    blame_samples({&read_, 1});
  }

  StreamItem remove_one(std::size_t turn) {
    std::swap(held_[random_.split(turn).below(held_.size())], held_.back());
    StreamItem item = std::move(held_.back());
    held_.pop_back();
    return item;
  }

  // Works out from positions alone which samples were held, and returns how many had been read.
  std::size_t replay() {
    if (capacity_ == 1) return taken_;
    held_.clear();
    std::size_t read = 0;
    for (std::size_t turn = 0; turn < taken_; ++turn) {
      while (read != length_ && held_.size() < capacity_) held_.push_back({read++});
      if (held_.empty())
        throw DataError{"the stream has {} samples, but {} were delivered before", read, taken_};
      remove_one(turn);
    }
    return read;
  }

  // Reads the held samples again. Fails if the stream ends before `end`.
  bool refill(std::size_t end) {
    std::vector<StreamItem*> wanted;
    wanted.reserve(held_.size());
    for (StreamItem& item : held_) wanted.push_back(&item);
    std::ranges::sort(wanted, {}, &StreamItem::position);
    read_ = wanted.empty() ? end : wanted.front()->position;
    reader_ = open_(read_);
    for (auto next = wanted.begin(); read_ < end;) {
      detail::Erased sample = read();
      if (!sample) return false;
      if (next != wanted.end() && (*next)->position == read_ - 1) (*next++)->sample = std::move(sample);
    }
    return true;
  }

  // The first replay takes the stream for endless. If it ends too soon, that gives the length for a second.
  void resume() {
    if (!refill(replay()) && !refill(replay())) throw DataError{"the stream changed while it was being read"};
  }

  Open open_;
  std::size_t capacity_;
  Random random_;
  std::size_t taken_;
  detail::SampleReader reader_;
  std::size_t read_ = 0;
  std::optional<std::size_t> length_;  // Known once the reader has ended.
  std::vector<StreamItem> held_;
};

class StreamBatches {
 public:
  StreamBatches(ShuffleBuffer buffer, const LoaderOptions& options, std::size_t position)
      : buffer_{std::move(buffer)},
        batch_size_{options.batch_size},
        last_batch_{options.last_batch},
        position_{position} {}

  std::optional<Job> operator()() {
    // To merge a remainder, it must be seen one batch ahead.
    const std::size_t look_ahead = last_batch_ == LastBatch::merge ? 2 * batch_size_ : batch_size_;
    while (waiting_.size() < look_ahead) {
      auto item = buffer_.take();
      if (!item) break;
      waiting_.push_back(std::move(*item));
    }
    if (position_ == 0) require_a_batch(waiting_.size(), batch_size_, last_batch_);
    const Rows ends = batch_ends(waiting_.size(), batch_size_, last_batch_);
    if (ends.empty()) return std::nullopt;

    Rows rows(ends.front());
    std::vector<detail::Erased> samples(rows.size());
    for (std::size_t slot = 0; slot < rows.size(); ++slot, waiting_.pop_front()) {
      rows[slot] = waiting_.front().position;
      samples[slot] = std::move(waiting_.front().sample);
    }
    return Job{std::move(rows), std::exchange(position_, position_ + ends.front()), std::move(samples)};
  }

 private:
  ShuffleBuffer buffer_;
  std::size_t batch_size_;
  LastBatch last_batch_;
  std::size_t position_;
  std::deque<StreamItem> waiting_;
};

}  // namespace

SampleError::SampleError(Rows rows, std::string_view cause)
    : DataError{"cannot load {}: {}", samples_text(rows), cause},
      rows_{std::make_shared<const Rows>(std::move(rows))} {}

void blame_samples(std::span<const std::size_t> rows) {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    std::throw_with_nested(SampleError{{rows.begin(), rows.end()}, error.what()});
  } catch (...) {
    std::throw_with_nested(SampleError{{rows.begin(), rows.end()}, "an exception of an unknown type"});
  }
}

Feed plan_feed(std::shared_ptr<const EpochPlan> plan, std::size_t first_batch) {
  return [plan = std::move(plan), batch = first_batch]() mutable -> std::optional<Job> {
    if (batch == plan->batch_ends.size()) return std::nullopt;
    const auto rows = batch_rows(*plan, batch++);
    return Job{{rows, plan}, static_cast<std::size_t>(rows.data() - plan->rows.data())};
  };
}

Feed stream_feed(Open open, const LoaderOptions& options, Random random, std::size_t delivered) {
  const std::size_t capacity = options.shuffle ? options.shuffle_buffer : 1;
  return StreamBatches{{std::move(open), capacity, random, delivered}, options, delivered};
}

}  // namespace cauce
