/// How samples become a batch when a dataset has no batch method.
///
///     const std::vector<std::tuple<at::Tensor, int>> samples = ...;
///     const auto [images, labels] = collate(samples);  // two tensors
#pragma once

#include <cauce/data/tensors.hpp>

#include <algorithm>
#include <tuple>

namespace cauce {

/// The tensors, stacked along a new first dimension. Throws DataError if their shapes or types differ. If all
/// are undefined, so is the result.
at::Tensor stack_samples(const std::vector<at::Tensor>& tensors);

namespace detail {

template <class T>
concept TupleLike = requires { sizeof(std::tuple_size<T>); };

/// Converts to a tensor and to nothing else.
struct OnlyTensor {
  template <std::same_as<at::Tensor> T>
  operator T() const;
};

template <class T>
inline constexpr std::size_t tensors_that_fit = sizeof(T) / sizeof(std::declval<at::Tensor>());

template <class T, std::size_t... I>
constexpr bool is_made_of_tensors(std::index_sequence<I...> /*fields*/) {
  return requires { T{(void(I), OnlyTensor{})...}; };
}

/// A plain struct of one to six tensors.
template <class T>
concept TensorStruct = std::is_aggregate_v<T> && tensors_that_fit<T> >= 1 && tensors_that_fit<T> <= 6 &&
                       is_made_of_tensors<T>(std::make_index_sequence<tensors_that_fit<T>>{});

/// References to the fields of a tuple or of a struct of tensors.
template <class T>
auto fields_of(const T& sample) {
  if constexpr (!TensorStruct<T>) {
    return std::apply([](const auto&... fields) { return std::tie(fields...); }, sample);
  } else if constexpr (tensors_that_fit<T> == 1) {
    const auto& [a] = sample;
    return std::tie(a);
  } else if constexpr (tensors_that_fit<T> == 2) {
    const auto& [a, b] = sample;
    return std::tie(a, b);
  } else if constexpr (tensors_that_fit<T> == 3) {
    const auto& [a, b, c] = sample;
    return std::tie(a, b, c);
  } else if constexpr (tensors_that_fit<T> == 4) {
    const auto& [a, b, c, d] = sample;
    return std::tie(a, b, c, d);
  } else if constexpr (tensors_that_fit<T> == 5) {
    const auto& [a, b, c, d, e] = sample;
    return std::tie(a, b, c, d, e);
  } else {
    const auto& [a, b, c, d, e, f] = sample;
    return std::tie(a, b, c, d, e, f);
  }
}

template <std::size_t I, class T>
auto field_of_each(const std::vector<T>& samples) {
  std::vector<std::remove_cvref_t<decltype(std::get<I>(fields_of(samples[0])))>> fields;
  fields.reserve(samples.size());
  for (const T& sample : samples) fields.push_back(std::get<I>(fields_of(sample)));
  return fields;
}

}  // namespace detail

/// The batch of `samples`. Tensors are stacked; numbers become a tensor, with whole numbers as int64; tuples,
/// pairs and plain structs of tensors are collated field by field. A struct with a static `collate` function
/// is collated by that. Anything else stays a vector.
template <class Sample>
auto collate(std::vector<Sample> samples) {  // NOLINT(performance-unnecessary-value-param): some are moved.
  if constexpr (requires { Sample::collate(std::move(samples)); }) {
    return Sample::collate(std::move(samples));
  } else if constexpr (std::same_as<Sample, at::Tensor>) {
    return stack_samples(samples);
  } else if constexpr (std::is_arithmetic_v<Sample>) {
    constexpr bool is_whole = std::integral<Sample> && !std::same_as<Sample, bool>;
    Buffer<std::conditional_t<is_whole, std::int64_t, Sample>> numbers{samples.size()};
    std::copy(samples.begin(), samples.end(), numbers.begin());
    return to_tensor(Array{std::move(numbers)});
  } else if constexpr (detail::TupleLike<Sample> || detail::TensorStruct<Sample>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      if constexpr (detail::TensorStruct<Sample>) {
        return Sample{stack_samples(detail::field_of_each<I>(samples))...};
      } else {
        return std::make_tuple(cauce::collate(detail::field_of_each<I>(samples))...);
      }
    }(std::make_index_sequence<std::tuple_size_v<decltype(detail::fields_of(samples[0]))>>{});
  } else {
    return samples;
  }
}

}  // namespace cauce
