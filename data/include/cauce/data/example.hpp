/// The samples and batches of the built-in datasets.
///
///     for (auto [x, y] : loader) { /* or batch.x, batch.y and batch.weight */ }
#pragma once

#include <cauce/core/task.hpp>
#include <cauce/data/dataset.hpp>

namespace cauce {

/// Inputs with what to predict from them. `auto [x, y] = batch` binds the first two fields.
template <class Inputs = at::Tensor>
struct Example {
  Inputs x;                ///< The inputs.
  at::Tensor y = {};       ///< Class codes as int64, or quantities as float32. Undefined with no target.
  at::Tensor weight = {};  ///< How much each sample counts, as float32. Undefined if all count alike.

  /// For structured bindings.
  template <std::size_t I>
  auto& get() & {
    return std::get<I>(std::tie(x, y));
  }
  template <std::size_t I>
  const auto& get() const& {
    return std::get<I>(std::tie(x, y));
  }
  template <std::size_t I>
  auto&& get() && {
    return std::move(get<I>());
  }

  /// The batch of `samples`, field by field.
  static auto collate(const std::vector<Example>& samples) {
    std::vector<std::tuple<Inputs, at::Tensor, at::Tensor>> rows;
    rows.reserve(samples.size());
    for (const Example& sample : samples) rows.emplace_back(sample.x, sample.y, sample.weight);
    auto [inputs, targets, weights] = cauce::collate(std::move(rows));
    return Example<decltype(inputs)>{std::move(inputs), std::move(targets), std::move(weights)};
  }

  /// Adds its fields to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const { detail::add_sample(fingerprint, std::tuple{x, y, weight}); }
};

/// A task's target and weights as tensors with one item a row.
struct Targets {
  at::Tensor y = {};       ///< As in Example.
  at::Tensor weight = {};  ///< As in Example.
  Classes classes = {};    ///< The labels that class codes stand for.

  /// Codes the labels by `classes`, if given; a label outside them is then a DataError.
  static Targets of(const Task& task, const Classes& classes = {});

  /// Adds them to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const;
};

}  // namespace cauce

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for just this.
template <class Inputs>
struct std::tuple_size<cauce::Example<Inputs>> : std::integral_constant<std::size_t, 2> {};

template <std::size_t I, class Inputs>
struct std::tuple_element<I, cauce::Example<Inputs>> : std::tuple_element<I, std::tuple<Inputs, at::Tensor>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
