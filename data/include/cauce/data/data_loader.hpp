/// Batches from any dataset or stream. Each loop over the loader is one epoch.
///
///     DataLoader loader{TableDataset{rows}, {.batch_size = 64, .shuffle = true, .seed = 7}};
///     for (auto [x, y] : loader) { /* one training step */ }
#pragma once

#include <cauce/data/dataset.hpp>
#include <cauce/data/loader.hpp>

#include <iterator>

namespace cauce {
namespace detail {

/// Stands for the data's own way of making batches.
struct OwnCollation {};

template <class Data, class Collate>
auto make_batch(const Data& data, [[maybe_unused]] const Collate& collate, const BatchRequest& request,
                [[maybe_unused]] std::span<const Erased> read) {
  constexpr bool own = std::same_as<Collate, OwnCollation>;
  if constexpr (Dataset<Data> && own) {
    return cauce::get_batch(data, request);
  } else if constexpr (Dataset<Data>) {
    return collate(get_samples(data, request));
  } else {
    using Sample = typename decltype(open_stream(data, 0)())::value_type;
    std::vector<Sample> samples;
    samples.reserve(read.size());
    for (const Erased& sample : read) samples.push_back(std::move(*static_cast<Sample*>(sample.get())));
    if constexpr (own) {
      return collate_for(data, std::move(samples));
    } else {
      return collate(std::move(samples));
    }
  }
}

template <class T>
Erased erase(T value) {
  return std::make_shared<T>(std::move(value));
}

template <class Batch, class Data, class Collate>
Source source_of(Data data, Collate collate) {
  const auto shared = std::make_shared<const Data>(std::move(data));
  Source source{info_of(*shared), [shared](Fingerprint& fingerprint) { identify_data(*shared, fingerprint); },
                [shared, collate](const BatchRequest& request, std::span<const Erased> read) {
                  return erase<Batch>(make_batch(*shared, collate, request, read));
                }};
  source.info.thread_safe &= std::same_as<Collate, OwnCollation>;
  if constexpr (Dataset<Data>) {
    source.size = shared->size();
  } else {
    source.open = [shared](std::size_t start) -> SampleReader {
      return [shared,
              reader = std::make_shared<decltype(open_stream(*shared, 0))>(open_stream(*shared, start))] {
        auto sample = (*reader)();
        return sample ? erase(std::move(*sample)) : nullptr;
      };
    };
  }
  return source;
}

}  // namespace detail

/// Gives batches of type B, the same ones at any number of workers. Loader has the rest of its methods.
template <class B>
class DataLoader : public Loader {
 public:
  using Batch = B;

  /// Takes over a dataset or a stream. `collate`, if given, turns a vector of samples into a batch. Throws
  /// OptionError or DataError if the options do not suit each other or the data.
  template <class Data, class Collate = detail::OwnCollation>
    requires Dataset<Data> || Stream<Data>
  explicit DataLoader(Data data, LoaderOptions options = {}, Collate collate = {})
      : Loader{detail::source_of<B>(std::move(data), std::move(collate)), std::move(options)} {}

  /// One loop's place in its epoch.
  class Iterator {
   public:
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(DataLoader& loader) : loader_{&loader}, loop_{loader.start_loop()} { ++*this; }

    Batch& operator*() const { return *static_cast<Batch*>(batch_.get()); }
    Batch* operator->() const { return &**this; }
    Iterator& operator++() {
      batch_.reset();  // First, so that the next batch can have its memory.
      batch_ = loader_->next_batch(loop_);
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return batch_ == nullptr; }

   private:
    DataLoader* loader_;
    std::size_t loop_;
    detail::Erased batch_;
  };

  /// Starts a new epoch, or goes on with a restored one. Leaving a loop early is fine.
  Iterator begin() { return Iterator{*this}; }
  /// The end of the epoch.
  static std::default_sentinel_t end() { return {}; }
};

template <class Data, class Collate = detail::OwnCollation>
  requires Dataset<Data> || Stream<Data>
DataLoader(Data data, LoaderOptions = {}, Collate collate = {})
    -> DataLoader<decltype(detail::make_batch(data, collate, {}, {}))>;

}  // namespace cauce
