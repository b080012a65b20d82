/// Datasets and streams that are made from others, without copying samples.
///
///     auto [train, validation] = split(dataset, train_rows, validation_rows);
///     const MapDataset doubled{train, [](Example<> sample) { return Example<>{2 * sample.x, sample.y}; }};
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/data/dataset.hpp>

#include <array>

namespace cauce {

/// The listed samples of a dataset, in that order. It keeps the dataset's batch method.
template <Dataset D>
class Subset {
 public:
  /// Throws DataError if a row is outside the dataset.
  Subset(D dataset, Rows rows) : dataset_{std::move(dataset)}, rows_{std::move(rows)} {
    require_rows(rows_, dataset_.size());
  }

  /// The lengths of its sequences, if the dataset has those.
  std::vector<std::size_t> lengths() const
    requires requires(const D& dataset) { dataset.lengths(); }
  {
    const Array<std::size_t> picked = gather(Array{dataset_.lengths()}, rows_);
    return {picked.begin(), picked.end()};
  }

  /// The methods of a Dataset.
  std::size_t size() const { return rows_.size(); }
  auto get(std::size_t row, Random random = Random{0}) const {
    require_row(row, size());
    return get_sample(dataset_, rows_[row], random);
  }
  auto get_batch(const BatchRequest& request) const {
    require_rows(request.rows, size());
    const Array<std::size_t> rows = gather(rows_, request.rows);
    return cauce::get_batch(dataset_, request.with_rows(rows));
  }
  auto collate(std::vector<detail::SampleOf<D>> samples) const {
    return collate_for(dataset_, std::move(samples));
  }
  void prefetch(std::size_t row) const {
    if (row < size()) prefetch_sample(dataset_, rows_[row]);
  }
  DatasetInfo info() const { return info_of(dataset_); }
  void identify(Fingerprint& fingerprint) const { identify_data(dataset_, fingerprint.add_items(rows_)); }

 private:
  D dataset_;
  Array<std::size_t> rows_;
};

/// A Subset for each list of rows, such as the two sides of a Fold. Throws DataError if two share a row.
template <Dataset D, std::convertible_to<Rows>... Parts>
auto split(const D& dataset, const Parts&... parts) {
  detail::require_disjoint(std::array{Rows(parts)...}, dataset.size());
  return std::array{Subset<D>{dataset, parts}...};
}

/// The samples of one dataset, then those of another with the same type of sample. The first collates them.
template <Dataset First, Dataset Second>
  requires std::same_as<detail::SampleOf<First>, detail::SampleOf<Second>>
class ConcatDataset {
 public:
  /// Throws DataError if their class codes stand for different labels.
  ConcatDataset(First first, Second second)
      : first_{std::move(first)},
        second_{std::move(second)},
        info_{detail::joint_info(info_of(first_), info_of(second_))} {}

  /// The methods of a Dataset.
  std::size_t size() const { return first_.size() + second_.size(); }
  auto get(std::size_t row, Random random = Random{0}) const {
    require_row(row, size());
    const std::size_t seam = first_.size();
    return row < seam ? get_sample(first_, row, random) : get_sample(second_, row - seam, random);
  }
  auto collate(std::vector<detail::SampleOf<First>> samples) const {
    return collate_for(first_, std::move(samples));
  }
  DatasetInfo info() const { return info_; }
  void identify(Fingerprint& fingerprint) const {
    identify_data(first_, fingerprint);
    identify_data(second_, fingerprint);
  }

 private:
  First first_;
  Second second_;
  DatasetInfo info_;
};

/// The samples of two or more datasets, one after another.
template <Dataset First, Dataset Second, Dataset... More>
auto concat(First first, Second second, More... more) {
  ConcatDataset<First, Second> both{std::move(first), std::move(second)};
  if constexpr (sizeof...(More) == 0) {
    return both;
  } else {
    return concat(std::move(both), std::move(more)...);
  }
}

/// Each sample of a dataset after `function(sample)` or, to draw random numbers, `function(sample, Random)`.
/// If the type of sample stays, the dataset still collates them.
template <Dataset D, class Function>
class MapDataset {
  using Input = detail::SampleOf<D>;
  static constexpr bool draws = std::invocable<const Function&, Input, Random>;

 public:
  MapDataset(D dataset, Function function) : dataset_{std::move(dataset)}, function_{std::move(function)} {}

  /// The methods of a Dataset.
  std::size_t size() const { return dataset_.size(); }
  auto get(std::size_t row, Random random = Random{0}) const {
    if constexpr (draws) {
      return function_(get_sample(dataset_, row, random.split(0)), random.split(1));
    } else {
      return function_(get_sample(dataset_, row, random));
    }
  }
  template <std::same_as<Input> Output>
  auto collate(std::vector<Output> samples) const {
    return collate_for(dataset_, std::move(samples));
  }
  DatasetInfo info() const {
    DatasetInfo info = info_of(dataset_);
    info.thread_safe = false;
    info.random |= draws;
    return info;
  }
  void identify(Fingerprint& fingerprint) const {
    identify_data(dataset_, fingerprint);
    detail::add_probes(fingerprint, *this);
  }

 private:
  D dataset_;
  Function function_;
};

}  // namespace cauce
