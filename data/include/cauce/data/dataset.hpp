/// What a struct must have to be a dataset or a stream.
///
///     struct Squares {
///       std::size_t size() const { return 100; }
///       std::tuple<float, float> get(std::size_t row) const { return {row, row * row}; }
///     };
#pragma once

#include <cauce/data/batch_request.hpp>
#include <cauce/data/collate.hpp>
#include <cauce/data/dataset_info.hpp>

namespace cauce {

/// Samples by position: `size()`, and `get(row)` or, if it draws random numbers, `get(row, Random)`.
///
/// These const methods are optional:
/// - `get_batch(const BatchRequest&)` makes a whole batch, faster than collating samples.
/// - `collate(std::vector<Sample>)` turns its samples into a batch.
/// - `prefetch(row)` asks for the memory of a sample that is wanted soon.
/// - `DatasetInfo info()`.
/// - `void identify(Fingerprint&)` adds what sets its data apart. The default adds the size and a few
/// samples.
template <class D>
concept Dataset = requires(const D& dataset) {
  { dataset.size() } -> std::convertible_to<std::size_t>;
} && (requires(const D& dataset, std::size_t row) { dataset.get(row); } ||
      requires(const D& dataset, std::size_t row, Random random) { dataset.get(row, random); });

/// Samples that can only be read in order: `open()` returns a reader, and each call of that gives a
/// `std::optional` of the next sample, empty at the end. Every reader must give the same samples.
///
/// A stream that can seek has `open(start)` instead, whose reader leaves out the first `start` samples. It
/// may have `info` and `identify`, as a dataset may.
template <class S>
concept Stream = requires(const S& stream) { *stream.open()(); } ||
                 requires(const S& stream, std::size_t start) { *stream.open(start)(); };

/// The sample at `row`, made with `random` if the dataset takes one.
template <Dataset D>
auto get_sample(const D& dataset, std::size_t row, [[maybe_unused]] Random random) {
  if constexpr (requires { dataset.get(row, random); }) {
    return dataset.get(row, random);
  } else {
    return dataset.get(row);
  }
}

/// Tells the dataset, if it cares to know, that `row` is wanted soon.
template <Dataset D>
void prefetch_sample([[maybe_unused]] const D& dataset, [[maybe_unused]] std::size_t row) {
  if constexpr (requires { dataset.prefetch(row); }) dataset.prefetch(row);
}

/// The requested samples, one by one.
template <Dataset D>
auto get_samples(const D& dataset, const BatchRequest& request) {
  std::vector<decltype(get_sample(dataset, 0, Random{0}))> samples;
  samples.reserve(request.rows.size());
  request.for_each([&](std::size_t slot, std::size_t row) {
    samples.push_back(get_sample(dataset, row, request.random(slot)));
  });
  return samples;
}

/// The batch of `samples` from `source`, by its own `collate` method if it has one.
template <class Source, class Sample>
auto collate_for([[maybe_unused]] const Source& source, std::vector<Sample>&& samples) {
  if constexpr (requires { source.collate(std::move(samples)); }) {
    return source.collate(std::move(samples));
  } else {
    return cauce::collate(std::move(samples));
  }
}

/// The requested batch, by the dataset's batch method if it has one.
template <Dataset D>
auto get_batch(const D& dataset, const BatchRequest& request) {
  if constexpr (requires { dataset.get_batch(request); }) {
    return dataset.get_batch(request);
  } else {
    return collate_for(dataset, get_samples(dataset, request));
  }
}

/// A reader of the stream's samples from `start` on.
template <Stream S>
auto open_stream(const S& stream, std::size_t start) {
  if constexpr (requires { stream.open(start); }) {
    return stream.open(start);
  } else {
    auto reader = stream.open();
    while (start > 0 && reader()) --start;
    return reader;
  }
}

/// What a dataset or stream says about itself, or the defaults.
template <class D>
DatasetInfo info_of([[maybe_unused]] const D& data) {
  if constexpr (requires { data.info(); }) {
    return data.info();
  } else {
    return {.random = requires { data.get(std::size_t{}, Random{0}); }};
  }
}

namespace detail {

template <Dataset D>
using SampleOf = decltype(get_sample(std::declval<const D&>(), 0, Random{0}));

template <class Sample>
void add_sample([[maybe_unused]] Fingerprint& fingerprint, [[maybe_unused]] const Sample& sample) {
  if constexpr (std::same_as<Sample, at::Tensor>) {
    fingerprint.add_tensor(sample);
  } else if constexpr (std::is_arithmetic_v<Sample>) {
    fingerprint.add(static_cast<double>(sample));
  } else if constexpr (std::same_as<Sample, std::string>) {
    fingerprint.add(sample);
  } else if constexpr (requires { sample.identify(fingerprint); }) {
    sample.identify(fingerprint);
  } else if constexpr (TupleLike<Sample> || TensorStruct<Sample>) {
    std::apply([&](const auto&... fields) { (add_sample(fingerprint, fields), ...); }, fields_of(sample));
  }
}

/// Adds a few samples: the first of a stream, or some spread over a dataset.
template <class D>
void add_probes(Fingerprint& fingerprint, const D& data) {
  constexpr std::size_t most = 8;
  if constexpr (Dataset<D>) {
    const std::size_t size = data.size();
    fingerprint.add(size);
    const std::size_t count = std::min(most, size);
    for (std::size_t probe = 0; probe < count; ++probe) {
      add_sample(fingerprint, get_sample(data, probe * size / count, Random{probe}));
    }
  } else {
    auto reader = open_stream(data, 0);
    for (std::size_t probe = 0; probe < most; ++probe) {
      const auto sample = reader();
      if (!sample) break;
      add_sample(fingerprint, *sample);
    }
  }
}

}  // namespace detail

/// Adds what sets a dataset or stream apart from others.
template <class D>
void identify_data(const D& data, Fingerprint& fingerprint) {
  if constexpr (requires { data.identify(fingerprint); }) {
    data.identify(fingerprint);
  } else {
    detail::add_probes(fingerprint, data);
  }
}

}  // namespace cauce
