// A task as the rows of floats that a perceptron trains on.
#pragma once

#include <cauce/core/task.hpp>
#include <cauce/tabular/dense_network.hpp>

#include <bit>

namespace cauce {

/// A column that gets an embedding.
struct EmbeddedColumn {
  std::string name;
  std::size_t levels;
  std::size_t size;
};

/// What a row holds, in order: standardised features, a code for each embedded column, the target and the
/// weight. One row has it all, so that one gather makes a batch. A code keeps its bits in a float's place.
struct Encoding {
  Standardization features;
  std::vector<EmbeddedColumn> embedded;
  Standardization target;  ///< Empty for classes.
  std::size_t classes;     ///< 0 for a quantity.

  /// Learns the statistics. Category columns are embedded, and so are one-hot ones past `widest_one_hot`.
  static Encoding of(const Task& task, bool has_classes, std::size_t widest_one_hot,
                     std::optional<std::size_t> embedding_size);

  /// Where each part of a row is, and the row's length.
  std::size_t codes_at() const { return features.centers.size(); }
  std::size_t target_at() const { return codes_at() + embedded.size(); }
  std::size_t weight_at() const { return target_at() + 1; }
  std::size_t width() const { return weight_at() + 1; }

  /// How many numbers the first layer takes, and the last gives.
  std::size_t inputs() const;
  std::size_t outputs() const { return classes > 2 ? classes : 1; }

  /// The task's rows, with `weights` scaled to a mean of 1. If those are empty, each row counts once.
  Array<float> rows_of(const Task& task, std::span<const double> weights) const;
};

/// The code in a row's cell.
inline Code code_in(float cell) { return std::bit_cast<Code>(cell); }

}  // namespace cauce
